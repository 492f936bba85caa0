import json
import re
import signal
import sys

import pytest


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_run_writes_its_four_outputs_with_parameters_as_typed(kit):
    (kit.folder / "p.yml").write_text("seed: 1\nloud: yes\n")
    code, output = kit.run(
        "run", "tiny", "-f", "p.yml", "-p", "seed", "3", "-p", "event", "007<script>", "-p", "n_jobs", "-1"
    )
    assert code == 0, output
    (folder,) = kit.folder.glob("runs/20*/tiny")
    assert {path.name for path in contents(folder)} == {
        "notebook.ipynb",
        "report.html",
        "results.json",
        "opinion.png",
    }
    results = json.loads((folder / "results.json").read_bytes())
    assert (
        results["parameters"].items()
        >= {"seed": 3, "loud": True, "event": "007<script>", "n_jobs": -1}.items()
    )
    assert results["data"].items() >= {"kind": "simulated", "rows": 40, "events": 20}.items()
    assert list(results["metrics"][0]) == ["model", "outcome", "protocol", "metric", "value", "low", "high"]
    report = (folder / "report.html").read_text(encoding="utf-8")
    assert "007&lt;script&gt;" in report and "<math" in report and 'alt="One AUC."' in report
    assert "<script" not in report and "A model answer" not in report
    assert all(address.startswith(("#", "data:")) for address in re.findall(r'(?:href|src)="([^"]*)', report))
    assert "clinrep-" not in (folder / "notebook.ipynb").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("tiny -p sed 3", "no parameter `sed`. Did you mean 'seed'?"),
        ("tiny -p seed x", "`seed` cannot be 'x'"),
        ("tiny -p seed -1 -p loud perhaps", "2 problems"),
        ("tiny -p data nowhere.csv", "no such file"),
        ("tiny -p seed", "-p KEY VALUE"),
        ("tiny -f absent.yml", "no file absent.yml"),
        ("tiny --out log", "not a folder"),
        ("tini", "Did you mean 'tiny'?"),
    ],
)
def test_a_mistake_exits_2_with_a_sentence_before_any_work(kit, words, message):
    code, output = kit.run("run", *words.split())
    assert (code, kit.seeds_started()) == (2, [])
    assert message in output and "Traceback" not in output
    assert not (kit.folder / "runs").exists()


def test_an_earlier_result_is_replaced_only_on_request_and_only_by_a_finished_run(kit):
    folder = kit.folder / "out" / "tiny"
    (folder / "figures").mkdir(parents=True)
    for name in ("results.json", "figures/old.png", "my notes.txt"):
        (folder / name).write_text("earlier")
    earlier, again = contents(folder), ("run", "tiny", "--out", "out", "--overwrite")

    code, output = kit.run(*again[:-1])
    assert code == 2 and "--overwrite" in output
    code, output = kit.run(*again, "-p", "trouble", "crash")
    assert code == 1 and "planned crash" in output
    kit.hold.touch()
    process = kit.start(*again, "-p", "trouble", "wait", "-p", "seed", "5")
    kit.wait_until(lambda: 5 in kit.seeds_started())
    process.send_signal(signal.SIGTERM if sys.platform == "win32" else signal.SIGINT)
    output, _ = process.communicate(timeout=120)
    assert process.returncode != 0 and "Traceback" not in output
    assert contents(kit.folder / "out") == earlier

    assert kit.run(*again)[0] == 0
    assert json.loads((folder / "results.json").read_bytes())["format"] == 1
    assert (folder / "my notes.txt").exists() and not (folder / "figures" / "old.png").exists()


def test_plain_papermill_gets_the_same_checks(kit):
    papermill = (kit.notebook, "out.ipynb", "-p", "loud", "false", "-p", "output_dir", "out")
    code, output = kit.run(*papermill, "-p", "sed", "3", module="papermill")
    assert code != 0 and "Did you mean 'seed'?" in output and kit.seeds_started() == []
    code, output = kit.run(*papermill, module="papermill")
    assert code == 0 and "unknown parameter" not in output
    assert json.loads((kit.folder / "out" / "results.json").read_bytes())["facts"]["loud"] is False
