"""Real language servers, asked about edits that exist only as overlays."""
