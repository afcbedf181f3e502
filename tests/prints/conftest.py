import pytest

from tests.prints.made import mark
from wildprint.pipeline.prints import train_print_model


@pytest.fixture(scope="session")
def marked_csv(tmp_path_factory):
    return mark(tmp_path_factory.mktemp("marked"), 8)


@pytest.fixture(scope="session")
def model(marked_csv):
    return train_print_model(marked_csv)
