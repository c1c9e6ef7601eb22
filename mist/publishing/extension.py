"""A Sphinx extension that mends what Jupyter Book puts on every page."""

from typing import Any


def _drop_thebe(app: Any, page: str, template: str, context: dict[str, Any], tree: Any) -> None:
    """The book has no live code. Thebe's script is added twice anyway, which is a console error."""
    context["script_files"][:] = [
        script for script in context["script_files"] if "thebe" not in str(vars(script)).lower()
    ]


def setup(app: Any) -> dict[str, bool]:
    """Called by Sphinx."""
    app.connect("html-page-context", _drop_thebe, priority=900)
    return {"parallel_read_safe": True}
