"""Turns whatever a model said into a suggestion that fits the cursor.

Where a reply can be read in several ways, the merged file decides, and a reply that fits as it
is stays as it is. Accepting a suggestion never removes a character of the file.
"""

from ai_lsp.completion.fitting.stages import fit, has_room_for_block, shortened
from ai_lsp.completion.fitting.streaming import has_enough

__all__ = ["fit", "has_enough", "has_room_for_block", "shortened"]
