"""Keeping a notebook's results in step with its parameters, whatever order its cells are run in."""

from collections.abc import Iterable
from copy import deepcopy
from types import ModuleType

from IPython import get_ipython
from IPython.core.interactiveshell import ExecutionResult

from clinrep.lesson.page import say

REMEDY = "In JupyterLab, choose Run, then Run All Cells."


class Session:
    """A notebook's variables, from its parameters cell on."""

    def __init__(self, namespace: dict[str, object]) -> None:
        self.namespace = namespace
        self.parameters: dict[str, object] | None = None
        self._before = set(namespace)
        self._interrupted: set[str] = set()
        self._shell = get_ipython()
        if self._shell:
            self._shell.events.register("post_run_cell", self._after_cell)

    def new_values(self) -> dict[str, object]:
        """Return the variables that were made since the parameters cell ran."""
        return {
            name: value
            for name, value in self.namespace.items()
            if name not in self._before and name[0] != "_" and _is_a_result(value)
        }

    def forget_results(self, keep: Iterable[str]) -> None:
        """Delete those variables, so that nothing worked out from other parameters can be shown."""
        for name in self.new_values().keys() - set(keep):
            del self.namespace[name]
        self._interrupted.clear()

    def begin(self, parameters: dict[str, object]) -> None:
        self.namespace.update(parameters)
        self.parameters = deepcopy(parameters)

    def close(self) -> None:
        if self._shell:
            self._shell.events.unregister("post_run_cell", self._after_cell)
            self._shell = None

    def problem(self) -> str:
        """Say why the results so far cannot be trusted, if they cannot."""
        if self.parameters is None:
            return f"The parameters were set again, so the earlier results are gone. {REMEDY}"
        for name, value in self.parameters.items():
            if repr(self.namespace.get(name)) != repr(value):
                return (
                    f"`{name}` has changed since the lesson started. Set it in the parameters cell. {REMEDY}"
                )
        if self._interrupted:
            return f"A cell was interrupted, so results may be incomplete. Run that cell again. {REMEDY}"
        return ""

    def _after_cell(self, result: ExecutionResult | None) -> None:
        if result is None or result.info is None:
            return
        cell = result.info.cell_id or result.info.raw_cell
        if isinstance(result.error_in_exec, KeyboardInterrupt):
            self._interrupted.add(cell)
        elif result.success:
            self._interrupted.discard(cell)
        # Until the lesson starts, only a missing result shows that a cell was skipped.
        if (self.parameters is not None or isinstance(result.error_in_exec, NameError)) and self.problem():
            say(self.problem(), lead="Stop.", role="notice")


def _is_a_result(value: object) -> bool:
    return not callable(value) and not isinstance(value, ModuleType)
