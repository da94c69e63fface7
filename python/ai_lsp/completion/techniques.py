"""The parts of the pipeline that a benchmark can take away. Users always get all of them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Techniques:
    draft: bool = True
    repair: bool = True
    guidance: bool = True
    retrieval: bool = True
    rivals: bool = True
    surroundings: bool = True
    quiet: bool = True
    reuse: bool = True
    prefetch: bool = True
