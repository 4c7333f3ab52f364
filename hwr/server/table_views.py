"""Tables as the API shows them."""

from hwr.document.grids import Grid, grids_of
from hwr.document.page import Page
from hwr.kinds.verdicts import Verdict, verdicts
from hwr.server import schema


def table_views(page: Page) -> list[schema.Table]:
    return [_table(page, grid) for grid in grids_of(page)]


def _table(page: Page, grid: Grid) -> schema.Table:
    judged, cells = verdicts(grid), []
    for (row, column), cell in grid.whole().items():
        confidence, doubt = judged.get((row, column), Verdict(None, ""))
        cells.append(
            schema.Cell.model_construct(
                row=row,
                column=column,
                rows=cell.rows,
                columns=cell.columns,
                text=cell.text_by_line,
                checked=bool(cell.lines) and all(map(page.is_checked, cell.lines)),
                confidence=confidence,
                doubt=doubt,
            )
        )
    return schema.Table.model_construct(
        id=grid.name,
        corners=[[(x, y) for x, y in row] for row in grid.corners.round().tolist()],
        names=[column.name for column in grid.columns],
        headings=sorted(grid.headings),
        cells=cells,
    )
