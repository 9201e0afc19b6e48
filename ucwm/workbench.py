"""Every pack, as the authoring tools see it."""

from collections.abc import Collection, Sequence

from ucwm.authoring.bench import Workbench
from ucwm.authoring.library import LibraryPack
from ucwm.authoring.pack import Pack
from ucwm.claims.authoring import ClaimPack
from ucwm.classify.authoring import ClassifyPack
from ucwm.engine import SIGNATURES
from ucwm.extract.authoring import ExtractPack
from ucwm.gates.authoring import GatePack
from ucwm.rules.folders import RuleFolder
from ucwm.rules.text_ruleset import TextLinker
from ucwm.screening.authoring import ScreeningPack
from ucwm.screening.runtime import WITH_SCREENING

_ENGINE_PACKS = (GatePack, ExtractPack, ClassifyPack, LibraryPack)
PACKS: dict[str, type[Pack]] = {pack.name: pack for pack in (*_ENGINE_PACKS, ClaimPack, ScreeningPack)}


def workbench(layers: Sequence[RuleFolder], language: str | None, only: Collection[str] = PACKS) -> Workbench:
    """Each pack is linked as it is when it runs, so that a gate which reads a route's facts is at fault here too."""
    packs: list[Pack] = []
    # With nothing laid over them, it is the shipped rules that are being checked.
    thorough = len(layers) == 1
    if chosen := [pack for pack in _ENGINE_PACKS if pack.name in only]:
        linker = TextLinker(layers, SIGNATURES, language, thorough=thorough)
        packs += [pack(linker) for pack in chosen]
    if ClaimPack.name in only:
        packs.append(ClaimPack(layers, language))
    if ScreeningPack.name in only:
        packs.append(ScreeningPack(TextLinker(layers, WITH_SCREENING, language, thorough=thorough)))
    return Workbench(packs)
