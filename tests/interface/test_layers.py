import ast

import pytest

from tests import needs

LAYERS = ("pipeline", "connectors", "native", "schemas")


def imported_modules(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_point_down(layer):
    allowed = tuple(f"wildprint.{name}." for name in LAYERS[LAYERS.index(layer) :])
    upward = [
        f"{path.relative_to(needs.ROOT)} imports {module}"
        for path in (needs.ROOT / layer).rglob("*.py")
        for module in imported_modules(path)
        if module.startswith("wildprint") and not module.startswith(allowed)
    ]
    assert upward == []
