"""The start and the end of a whole run: one run at a time, and no doubtful result in Snakemake's sight."""

import errno
import shutil
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from recaudit.config.load import parse
from recaudit.errors import AuditError
from recaudit.jobs import host
from recaudit.jobs.flags import only_reads, refuse_touch
from recaudit.jobs.job import DISK_FULL, FAILED, WARNING, is_our_record
from recaudit.jobs.params import Params
from recaudit.storage.atomic import PARTIAL
from recaudit.storage.results.folder import ResultsFolder, announce, saved_settings
from recaudit.storage.results.outdated import Outdated
from recaudit.storage.results.seals import RECORDS, stamp

_held: list[Any] = []  # locks last as long as the process, and the system frees them however it ends


def lock(name: str) -> FileLock:
    """Snakemake's own lock covers the whole folder and outlives a kill -9, so the profiles turn it off."""
    RECORDS.mkdir(parents=True, exist_ok=True)
    held = FileLock(RECORDS.resolve() / f"{name}.lock", is_singleton=True)
    try:
        held.acquire(timeout=0)
    except Timeout:
        raise AuditError(f"Another run is working on results/{name}. Wait for it, or use another name.") from None
    return held


@contextmanager
def ending_in_one_line() -> Iterator[None]:
    try:
        yield
    except AuditError as error:
        sys.exit(f"recaudit: {error}")
    except OSError as error:
        sys.exit(f"recaudit: {DISK_FULL if error.errno == errno.ENOSPC else error}")


class Guard:
    """`wanted` is all the results that the config asks for."""

    def __init__(self, params: Params, snakefile: str, wanted: Iterable[str]) -> None:
        self.params, self.config, self.snakefile = params, params.config, snakefile
        self.root, self.wanted = Path("results", self.config.name), set(map(Path, wanted))
        self.folder, self.started = ResultsFolder(self.root), time.time()

    @ending_in_one_line()
    def before_planning(self, is_main_process: bool, is_dry: bool) -> None:
        """Snakemake has no handler for this moment, and afterwards it would take a damaged file for a finished one."""
        flags = sys.argv[1:] if "snakemake" in sys.argv[0] else []  # it may be called from another program
        if is_dry:
            self.folder.refuse_others_files(sorted(self.wanted))
            announce(self.folder.seals.doubtful(self.params.digest()), "a real run would also make these again")
        elif is_main_process and not only_reads(flags):
            refuse_touch(flags)
            _held.append(lock(self.config.name))
            self.outdated = Outdated(self.folder, self.params.digest(), self._up_to_date)
            self.folder.seals.adopt_format_1()
            self.folder.refuse_others_files(sorted(self.wanted))
            self.folder.seals.set_origin(self.outdated.digest)
            self.outdated.set_aside_doubtful()
            self._doubt_downloads()
        host.quote_interpreter(self.config.name)
        host.keep_slurm_conf()

    @ending_in_one_line()
    def start(self, dag: Any) -> None:
        """Save the resolved config, and set aside all that would not agree with it."""
        folder, jobs = self.folder, list(dag.needrun_jobs())
        remade = {Path(file) for job in jobs for file in job.output}
        current = {Path(file) for job in dag.jobs for file in job.output} - remade
        records = {Path(file) for job in jobs for file in (*job.log, job.benchmark) if file}
        folder.refuse_others_files(sorted(remade | records))
        folder.set_aside({path: "unknown to recaudit" for path in records if not is_our_record(path)})
        for path in self.root.rglob(f".*.[0-9]*{PARTIAL}"):
            path.unlink(missing_ok=True)
        earlier = folder.config.read_bytes() if folder.config.exists() else None
        if self._config_has_changed():
            folder.save(folder.config, self.config.model_dump())
        self.outdated.set_aside_the_rest(self.wanted, remade, current)
        if earlier:
            self.outdated.keep_their_config(earlier)

    def succeeded(self) -> None:
        folder, are_left = self.folder, self.outdated.discard_replaced()
        for text in self._logs().values():
            for line in text.splitlines():
                if line.startswith(WARNING):
                    print(f"\nrecaudit: {line}", file=sys.stderr)
        if are_left:
            print(
                f"\nrecaudit: earlier results that this run did not make again are in {folder.aside}", file=sys.stderr
            )
        is_new = folder.page.exists() and folder.page.stat().st_mtime >= self.started
        print(f"\nrecaudit: done. See {folder.page if is_new else self.root}", file=sys.stderr)

    def failed(self) -> None:
        """Repeat the causes below Snakemake's own messages, also for jobs that ran on another machine."""
        texts = self._logs()
        causes = {text.rpartition(FAILED)[2].strip() for text in texts.values() if FAILED in text}
        if not causes and shutil.disk_usage(self.root).free < 1 << 20:
            causes = {DISK_FULL}
        cut_short = [job for job, text in texts.items() if text and "finished in" not in text]
        if not causes and cut_short:
            causes = {
                f"{', '.join(cut_short)} was stopped from outside, as by a limit on memory or time, or by a plug-in "
                "that ended the process with an exit or a crash."
            }
        if any(" --set " in cause for cause in causes):
            print(
                "\nrecaudit: settings are given as for `recaudit run`. In a config, each dot is a level.",
                file=sys.stderr,
            )
        for cause in sorted(causes):
            print(f"\nrecaudit: {cause}", file=sys.stderr)

    def _logs(self) -> dict[str, str]:
        logs = [log for log in (self.root / "logs").glob("*.log") if log.stat().st_mtime >= self.started - 1]
        return {log.stem: log.read_text(encoding="utf-8", errors="replace") for log in logs}

    def _config_has_changed(self) -> bool:
        with suppress(AuditError):
            return parse(saved_settings(self.folder.config) or {}).key() != self.config.key()
        return True

    def _doubt_downloads(self) -> None:
        for name in self.params.files.downloads:
            file, receipt = self.params.files.folder / name, self.root / "work" / "downloads" / f"{name}.checked"
            if receipt.exists() and not (file.exists() and stamp(file) == receipt.read_text()):
                receipt.unlink()

    def _up_to_date(self) -> set[Path]:
        """What a run of everything would leave as it is. Only Snakemake can tell; if it fails, nothing counts."""
        config = self.folder.config
        options = "--dry-run --summary --profile none --rerun-triggers mtime params input code"
        command = [host.PYTHON, "-m", "snakemake", *options.split(), "-s", self.snakefile, "--configfile", str(config)]
        lines = subprocess.run(command, capture_output=True, encoding="utf-8", check=False).stdout.splitlines()
        return {Path(line.split("\t")[0]) for line in lines if line.endswith("\tno update")}
