"""The start and the end of a whole run."""

import errno
import hashlib
import json
import shutil
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from recaudit.config.load import parse
from recaudit.config.text import refuse_repeated_keys
from recaudit.errors import AuditError
from recaudit.fingerprint import PACKAGE, fingerprint
from recaudit.jobs import host
from recaudit.jobs.folder import ResultsFolder, announce, saved_settings
from recaudit.jobs.job import DISK_FULL, FAILED, WARNING
from recaudit.jobs.plan import Plan
from recaudit.jobs.seals import RECORDS, stamp
from recaudit.storage.atomic import PARTIAL, writing

_held: list[Any] = []  # locks last as long as the process, and the system frees them however it ends


def wants_demo(config: Mapping[str, Any], configfiles: Any) -> bool:
    """Snakemake would merge the demo into a user's config, so it is loaded only when there is none."""
    dataset = config.get("dataset")
    return not configfiles and not (isinstance(dataset, Mapping) and "source" in dataset)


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
def _ending_in_one_line() -> Iterator[None]:
    try:
        yield
    except AuditError as error:
        sys.exit(f"recaudit: {error}")
    except OSError as error:
        sys.exit(f"recaudit: {DISK_FULL if error.errno == errno.ENOSPC else error}")


class Run:
    """Made while the Snakefile is read, before Snakemake looks at any file."""

    def __init__(
        self, config: Mapping[str, Any], configfiles: Iterable[Path], basedir: str, is_main_process: bool, is_dry: bool
    ) -> None:
        self.started, self.config, self.snakefile = time.time(), config, Path(basedir, "Snakefile")
        self.outdated: set[Path] = set()  # what `start` has set aside, as our jobs had left it
        with _ending_in_one_line():
            for file in configfiles:
                refuse_repeated_keys(Path(file).read_bytes(), str(file))
            self.plan = Plan(parse(config), Path(basedir, "workflow", "scripts"))
            self.root = Path(self.plan.root)
            self.folder = ResultsFolder(self.root)
            self.wanted = {Path(file) for files in self.plan.targets().values() for file in files}
            if is_main_process or is_dry:
                self.folder.refuse_others_files(sorted(self.wanted))
            if is_dry:
                announce(self.folder.seals.doubtful(self._digest()), "a real run would also make these again")
            elif is_main_process:
                _held.append(lock(self.plan.audit.name))
                self._distrust()
            host.quote_interpreter(self.plan.audit.name)
            host.keep_slurm_conf()

    def start(self, dag: Any) -> None:
        """Save the resolved config, and set aside all that would not agree with it."""
        folder, jobs = self.folder, list(dag.needrun_jobs())
        remade = {Path(file) for job in jobs for file in job.output}
        current = {Path(file) for job in dag.jobs for file in job.output} - remade
        with _ending_in_one_line():
            folder.refuse_others_files(Path(f) for job in jobs for f in (*job.output, *job.log, job.benchmark) if f)
            for path in self.root.rglob(f".*.[0-9]*{PARTIAL}"):
                path.unlink(missing_ok=True)
            earlier = folder.config.read_bytes() if folder.config.exists() else None
            if self._config_has_changed():
                folder.save(folder.config, self.plan.audit.model_dump(mode="json"))
            self._set_aside_outdated(remade, current)
            if self.outdated and earlier and not folder.place_aside(folder.config).exists():
                with writing(folder.place_aside(folder.config)) as file:
                    file.write(earlier)
                self.outdated.add(folder.config)

    def succeeded(self) -> None:
        folder = self.folder
        gone = {path for path in self.outdated if not path.exists() and path.parent != folder.figures}
        if folder.page in gone:
            gone |= {path for path in self.outdated if path.parent == folder.figures}
        folder.discard(self.outdated - gone - ({folder.config} if gone else set()))  # a new version is in place
        for text in self._logs().values():
            for line in text.splitlines():
                if line.startswith(WARNING):
                    print(f"\nrecaudit: {line}", file=sys.stderr)
        if gone:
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
            return parse(saved_settings(self.folder.config) or {}) != self.plan.audit
        return True

    def _digest(self) -> str:
        """Of all that the audit's results depend on."""
        whole = [self.plan.audit.model_dump_json(exclude={"name"}), *self.plan.sources.stamps.values()]
        return hashlib.sha256("".join([*whole, fingerprint(*PACKAGE.rglob("*.py"))]).encode()).hexdigest()

    def _distrust(self) -> None:
        """Move doubtful outputs out of Snakemake's sight, so that it makes them again."""
        self.folder.seals.set_origin(digest := self._digest())
        self.folder.set_aside(self.folder.seals.doubtful(digest))
        sources = self.plan.sources
        for name, receipt in sources.receipts.items():
            file, receipt_file = sources.folder / name, Path(receipt)
            if receipt_file.exists() and not (file.exists() and stamp(file) == receipt_file.read_text()):
                receipt_file.unlink()

    def _set_aside_outdated(self, remade: set[Path], current: set[Path]) -> None:
        """Whatever the target, so that a run which is partial or fails leaves no old result among the new."""
        folder, seals, digest = self.folder, self.folder.seals.read(), self._digest()
        sealed = {
            path for path in seals if path.parent.parent == self.root and path.parent.name not in ("work", "figures")
        }
        unwanted = sealed - self.wanted - remade - current
        earlier = {
            path for path in self.wanted - current if path.exists() and seals.get(path, {}).get("audit") != digest
        }
        if earlier - remade:
            earlier -= self._up_to_date()
        reasons = dict.fromkeys(earlier, "outdated") | {
            path: "no longer asked for" for path in unwanted if path.exists()
        }
        reasons |= {path: "unknown to recaudit" for path in (remade | earlier) - seals.keys() if path.exists()}
        self.outdated = seals.keys() & folder.set_aside(reasons)
        for path in unwanted:
            folder.seals.forget(path)

    def _up_to_date(self) -> set[Path]:
        """The results that a run of everything would leave as they are. Only Snakemake can tell, so it is asked."""
        options = "--dry-run --summary --profile none --rerun-triggers mtime params input code"
        with writing(config := RECORDS / f"{self.root.name}.given.json") as file:
            file.write(json.dumps(self.config, default=str).encode())
        files = ["--snakefile", str(self.snakefile), "--configfile", str(config)]
        command = [host.PYTHON, "-m", "snakemake", *options.split(), *files]
        lines = subprocess.run(command, capture_output=True, encoding="utf-8", check=False).stdout.splitlines()
        return {Path(line.split("\t")[0]) for line in lines if line.endswith("\tno update")}
