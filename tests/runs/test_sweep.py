import json

import pandas as pd


def table(folder):
    return pd.read_csv(folder / "results.csv")


def test_a_killed_sweep_resumes_with_nothing_lost_or_run_twice(kit):
    (kit.folder / "class.yml").write_text(
        "notebook: tiny\nruns:\n- {label: '=Zoë <b>', seed: 1}\n- {seed: 2, trouble: wait}\n",
        encoding="utf-8",
    )
    out = kit.folder / "runs" / "class"
    kit.hold.touch()
    process = kit.start("sweep", "class.yml")
    kit.wait_until(lambda: list(out.glob("runs/*/results.json")) and kit.seeds_started() == [1, 2])
    process.kill()
    process.communicate()
    kit.hold.unlink()

    code, output = kit.run("sweep", "class.yml")
    assert code == 0, output
    assert kit.seeds_started() == [1, 2, 2]  # only the run that was cut short starts again
    assert list(table(out).query("metric == 'auc'")["run"]) == ["'=Zoë <b>", "seed 2, trouble wait"]
    assert "=Zoë &lt;b&gt;" in (out / "index.html").read_text(encoding="utf-8")
    assert (out / "plot.png").read_bytes().startswith(b"\x89PNG")


def test_a_cluster_gives_the_local_results_and_one_failure_stops_nothing(kit, tmp_path_factory):
    (kit.folder / "ward.csv").write_text("ill\n" + "0\n1\n1\n" * 9)
    (kit.folder / "s.yml").write_text(
        "notebook: tiny\nparameters: {data: ward.csv}\ngrid: {trouble: [crash, none]}"
    )
    # The cluster works in another folder, where the table's relative path leads nowhere.
    elsewhere = tmp_path_factory.mktemp("cluster")
    card = elsewhere / "scheduler.json"
    shared = (
        "--host",
        "127.0.0.1",
        "--no-dashboard",
        "--dashboard-address",
        "127.0.0.1:0",
        "--scheduler-file",
        card,
    )
    commands = [("scheduler", "--port", "0"), *[("worker", "--no-nanny", "--nthreads", "1")] * 2]
    cluster = [kit.start(*command, *shared, module="dask", cwd=elsewhere) for command in commands]
    try:
        code, output = kit.run("sweep", "s.yml", "--out", "local")
        assert code == 1 and "trouble crash failed: AssertionError: planned crash" in output
        kit.wait_until(card.exists)
        code, output = kit.run(
            "sweep", "s.yml", "--out", "far", "--scheduler", json.loads(card.read_text())["address"]
        )
        assert code == 1 and "planned crash" in output
    finally:
        for process in cluster:
            process.kill()
            process.communicate()
    assert set(table(kit.folder / "far")["rows"]) == {27}
    pd.testing.assert_frame_equal(table(kit.folder / "far"), table(kit.folder / "local"), check_exact=True)
    assert "Failed" in (kit.folder / "far" / "index.html").read_text(encoding="utf-8")
