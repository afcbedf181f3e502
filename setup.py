"""Maps the top-level folders to their import names, and builds the C library."""

from setuptools import find_packages, setup

FOLDERS = {f"wildprint.{name}": name for name in ("pipeline", "connectors", "native", "schemas")}
LINKED = [pattern for name in FOLDERS for pattern in (name, f"{name}.*")]

setup(
    package_dir={"": "src", **FOLDERS},
    packages=[
        *find_packages("src", exclude=LINKED),
        *FOLDERS,
        *(f"{name}.{package}" for name, folder in FOLDERS.items() for package in find_packages(folder)),
    ],
    include_package_data=False,
    package_data={"": ["py.typed", "*.npz", "*.json", "heads/*.onnx", "sql/*.sql", "static/*"]},
    cffi_modules=["build_kernels.py:builder"],
    options={"bdist_wheel": {"py_limited_api": "cp311"}},
)
