import numpy as np

from wildprint import Project


def test_a_table_of_measurements_is_evaluated_as_prints(tmp_path):
    random = np.random.default_rng(0)
    feet = random.normal(50, 5, (4, 12))
    lines = ["animal,trail," + ",".join(f"V{number}" for number in range(12))]
    for animal, trail, _ in np.ndindex(4, 3, 3):
        lines.append(f"A{animal},T{trail}," + ",".join(map(str, random.normal(feet[animal], 0.3))))
    (tmp_path / "prints-2025.csv").write_text("\n".join(lines))
    tables = Project.evaluate(tmp_path / "prints-2025.csv", out=tmp_path / "results")
    assert tables["prints"]["top-1 (%)"].to_pylist() == [100, 100]
    assert (tmp_path / "results" / "prints.csv").exists()
