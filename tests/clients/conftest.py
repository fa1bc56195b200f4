import pytest

from tests.clients.samples import SHOP


@pytest.fixture(scope="module")
def shop(gateway):
    """Gives the shared gateway the database `shop`, and the partitioned files `default.visits`."""
    for day, page in [("2024-01-01", "home"), ("2024-01-02", "cart")]:
        partition = gateway.data / "visits" / f"day={day}"
        partition.mkdir(parents=True)
        (partition / "part.csv").write_text(f"page,hits\n{page},7\n")
    gateway.query(*SHOP)
