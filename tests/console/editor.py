"""Works the console's SQL editor as its user would."""

from pathlib import Path

from playwright.sync_api import Locator, Page, expect

# It runs until it is cancelled.
ENDLESS = "SELECT max(hash(i)) FROM range(1000000000000000) t(i)"
# With authentication, a gateway launches no Spark unless it is told whose account to use.
OWN_ACCOUNT = {"foxtail.engine.run.as.gateway": True}


class Editor:
    def __init__(self, page: Page) -> None:
        self.page = page
        self.text = page.get_by_role("textbox", name="SQL", exact=True)
        self.output = page.get_by_role("region", name="Output", exact=True)
        self.status = page.get_by_role("status", name="Statement")
        self.session = page.get_by_role("status", name="Session")
        self.grid = page.get_by_role("grid")
        self.tree = page.get_by_role("tree", name="Catalog")
        self.database = page.get_by_role("combobox", name="Database")

    def button(self, name: str) -> Locator:
        return self.page.get_by_role("button", name=name, exact=True)

    def show(self, tab: str) -> None:
        self.page.get_by_role("tab", name=tab, exact=True).click()

    def write(self, sql: str) -> None:
        """Replaces the text, and leaves the cursor at its end."""
        self.text.press("Control+a")
        self.page.keyboard.insert_text(sql)

    def start(self, sql: str) -> None:
        self.write(sql)
        self.text.press("Control+Shift+Enter")

    def run(self, sql: str) -> None:
        """Runs all of `sql`, and waits for the end, whichever that is."""
        self.start(sql)
        self.wait()

    def wait(self) -> None:
        expect(self.button("Run all")).to_be_visible()

    def cell(self, row: int, column: int) -> Locator:
        """Both count from 1. Row 0 has the headers."""
        return self.grid.locator(f'[aria-rowindex="{row + 1}"] [aria-colindex="{column + 1}"]')

    def expect_cells(self, *texts: str) -> None:
        """Those in view, row by row."""
        expect(self.grid.get_by_role("gridcell")).to_have_text(list(texts))

    def download(self) -> tuple[str, bytes]:
        """Returns the CSV file's name and content."""
        with self.page.expect_download() as download:
            self.button("Download CSV").click()
        return download.value.suggested_filename, Path(download.value.path()).read_bytes()
