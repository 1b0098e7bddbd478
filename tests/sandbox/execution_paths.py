"""The execution paths by which a query calls a module: row by row, in batches, or through the Java UDF dispatcher."""

from pathlib import Path

import sparkwasm
from support.queries import get_physical_plan
from support.sessions import override_settings

ROW_PATH, BATCH_PATH, DISPATCHER_PATH = EXECUTION_PATHS = ["by rows", "by batches", "by the dispatcher"]

EXECUTOR_PID = "reflect('java.lang.ProcessHandle', 'current')"


class ExecutionPath:
    """Calls functions by one execution path, on a Parquet directory whose `id` column is 0, 1 and 2."""

    def __init__(self, name, session, directory):
        self.name, self.session, self.directory = name, session, directory
        self._frame_by_directory = {}

    def register_function(self, module, name, return_type="bigint", **options):
        """Registers function `name`, and returns a function that builds a DataFrame from its SQL arguments."""
        if self.name == DISPATCHER_PATH:
            self._register_class(Path(module), name, return_type, options)
            alias = "sandboxed"
        else:
            base_name = name.removeprefix("try_")
            sparkwasm.register(self.session, module, prefix="sandboxed_", functions=[base_name], **options)
            alias = name.replace(base_name, f"sandboxed_{base_name}")

        def build_query(arguments="id", directory=self.directory):
            frame = self._read_table(directory).selectExpr(f"{alias}({arguments})")
            plan = get_physical_plan(frame)
            assert ("WasmBatch" in plan, "@" in plan) == (self.name == BATCH_PATH, self.name != DISPATCHER_PATH), plan
            return frame

        return build_query

    def _read_table(self, directory):
        if directory not in self._frame_by_directory:
            self._frame_by_directory[directory] = self.session.read.schema("id bigint").parquet(directory)
        return self._frame_by_directory[directory]

    def _register_class(self, module, name, return_type, options):
        for group in ("config", "files"):
            options |= {f"{group}.{key}": value for key, value in options.pop(group, {}).items()}
        module_settings = {f"spark.sparkwasm.module.{module.stem}.{key}": str(value) for key, value in options.items()}
        with override_settings(self.session, {"spark.sparkwasm.path": str(module.parent), **module_settings}):
            self.session.udf.registerJavaFunction("sandboxed", f"wasm.{module.stem}.{name}", return_type)
