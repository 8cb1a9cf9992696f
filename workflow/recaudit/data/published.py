"""The published datasets: where their files live, and how to find them in a folder."""

import zipfile
from dataclasses import dataclass
from pathlib import Path

from recaudit.config.dataset import Published
from recaudit.errors import Answer, AuditError

_MSD = "http://millionsongdataset.com/sites/default/files"
_GROUPLENS = "https://files.grouplens.org/datasets"


@dataclass(frozen=True)
class Download:
    url: str
    checksum: str
    members: tuple[str, ...]  # the files that we read; the first of a source's first download holds the plays

    @property
    def name(self) -> str:
        return self.url.rsplit("/", 1)[1]


DOWNLOADS = {
    "taste-profile": [
        Download(
            f"{_MSD}/challenge/train_triplets.txt.zip", "md5:fadbc813c11881b3147af3c26006335f", ("train_triplets.txt",)
        ),
        Download(
            f"{_MSD}/AdditionalFiles/track_metadata.db", "md5:89705ce338a360ddcf7e527cd91f8328", ("track_metadata.db",)
        ),
        Download(f"{_MSD}/lastfm/lastfm_tags.db", "md5:ed3ce4acaa8fc1935267c7cb98601804", ("lastfm_tags.db",)),
        Download(
            f"{_MSD}/tasteprofile/sid_mismatches.txt", "md5:2c082a9cae76012e471649dc9c804913", ("sid_mismatches.txt",)
        ),
    ],
    "lastfm-2k": [
        Download(
            f"{_GROUPLENS}/hetrec2011/hetrec2011-lastfm-2k.zip",
            "sha256:6738f48195667ff03caaab4d32ca9a3133d8cc026b7c3cdaf6ce1010e913c59c",
            ("user_artists.dat", "artists.dat", "tags.dat", "user_taggedartists.dat"),
        )
    ],
    "movielens-small": [
        Download(
            f"{_GROUPLENS}/movielens/ml-latest-small.zip",
            "sha256:696d65a3dfceac7c45750ad32df2c259311949efec81f0f144fdfb91ebc9e436",
            ("ratings.csv", "movies.csv"),
        )
    ],
}


def downloads(settings: Published) -> dict[str, Download]:
    """By file name, with the config's mirror and checksums in place."""
    usual = {download.name: download for download in DOWNLOADS[settings.source]}
    for name in settings.checksums.keys() - usual.keys():
        raise AuditError(f"dataset.checksums: '{name}' is none of this source's files: {', '.join(usual)}.")
    return {
        name: Download(
            f"{settings.mirror.rstrip('/')}/{name}" if settings.mirror else download.url,
            settings.checksums.get(name, download.checksum).lower(),
            download.members,
        )
        for name, download in usual.items()
    }


def holder(folder: Path, member: str) -> Path:
    """The file in `folder`, or one level below it, that is `member` or its archive."""
    packed = next(d.name for source in DOWNLOADS.values() for d in source if member in d.members)
    for pattern in (member, f"{member}.gz", packed, f"*/{member}", f"*/{packed}"):
        # A compressed database cannot be opened in place.
        found = [] if pattern.endswith(".db.gz") else sorted(folder.glob(pattern))
        if len(found) > 1:
            answers = [Answer({"dataset.folder": str(file.parent)}) for file in found[:4]]
            raise AuditError(f"{folder} holds {member} more than once.", *answers)
        if found:
            return found[0]
    wanted = member if member == packed else f"{member} or {packed}"
    raise AuditError(f"There is no {wanted} in {folder}. Put it there, or correct dataset.folder.")


def locate(folder: Path, member: str) -> Path | zipfile.Path:
    file = holder(folder, member)
    if file.suffix != ".zip":
        return file
    try:
        archive = zipfile.ZipFile(file)
        return zipfile.Path(archive, next(name for name in archive.namelist() if Path(name).name == member))
    except (zipfile.BadZipFile, StopIteration):
        raise AuditError(f"{file} is not a whole zip archive with {member} in it. Fetch it again.") from None
