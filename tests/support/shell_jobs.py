"""Jobs that cost a millisecond: a SPARK_HOME whose spark-submit runs a line of shell.

They go through the queue, the submitters, a keeper and the trackers as any Spark job does.
"""

import os
import shlex
from contextlib import suppress
from pathlib import Path

import psutil

SPARK_SUBMIT = """#!/bin/sh
# [--proxy-user USER] --properties-file FILE --class NAME RESOURCE SCRIPT [ARGUMENT...]
if [ "$1" = --proxy-user ]; then proxy_user=$2; shift 2; fi
properties=$2 resource=$5 script=$6
shift 6
attempt=${properties%/*}
started() { echo "app-$FOXTAIL_BATCH_ID" >"$attempt/report"; }
hold() { read -r status <"$shared/gate-$1"; }
shared=SHARED
echo "$FOXTAIL_BATCH_ID" >>"$shared/runs"
eval "$script"
"""


class ShellJobs:
    """Each job first notes that it ran. Its script has `$properties`, `$resource` and `$shared`.

    It may call `started`, to report that its application runs, and `hold NAME`, to wait at a gate.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        program = folder / "bin/spark-submit"
        program.parent.mkdir(parents=True)
        program.write_text(SPARK_SUBMIT.replace("SHARED", shlex.quote(str(folder))))
        program.chmod(0o755)
        (folder / "runs").touch()

    @property
    def conf(self) -> dict[str, str]:
        """For a gateway."""
        return {"foxtail.engine.spark.home": str(self.folder)}

    def request(self, script: str = "true", **fields: object) -> dict[str, object]:
        job = {"batchType": "SPARK", "resource": "spark-internal", "className": "Job"}
        return job | {"args": [script]} | fields

    def held(self, gate: str, *, started: bool = True, **fields: object) -> dict[str, object]:
        """Returns the request of a job that waits for `release`. One job to a gate."""
        os.mkfifo(self.folder / f"gate-{gate}")
        script = f"{'started' if started else 'true'}; hold {gate}; echo released; exit $status"
        return self.request(script, **fields)

    def release(self, gate: str, status: int = 0) -> None:
        """Waits for the job to reach its gate, and has it exit with `status`."""
        (self.folder / f"gate-{gate}").write_text(f"{status}\n")

    @property
    def runs(self) -> list[str]:
        """The id of the batch for each run there has been, in order."""
        return (self.folder / "runs").read_text().split()

    def processes(self) -> list[psutil.Process]:
        """Returns the jobs that are running, and their keepers."""
        program = str(self.folder / "bin/spark-submit")
        every = psutil.process_iter(["cmdline"])
        return [each for each in every if program in (each.info["cmdline"] or [])]

    def end_all(self) -> None:
        """Jobs outlive their gateways, so a test has to end them."""
        for process in self.processes():
            with suppress(psutil.NoSuchProcess):
                process.kill()
