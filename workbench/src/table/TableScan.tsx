/** The scan with its tables' grids. A click chooses a cell, and the chosen cell's edges can be dragged. */
import type OpenSeadragon from "openseadragon";
import { useEffect, useRef } from "preact/hooks";
import type { Page } from "../api";
import { refocus } from "../focus";
import { bounds, contains, type Point } from "../page/geometry";
import { Handle, Zoom } from "../page/Scan";
import type { Apply } from "../page/usePage";
import { useViewer } from "../page/useViewer";
import { between, outlineOf, placeOf } from "./cells";
import type { Grid } from "./useGrid";

type Props = {
  page: Page;
  grid: Grid | null;
  onMend: Apply;
  /** Takes the next click, in place of choosing a cell. */
  onPoint?: (point: Point) => void;
};

export function TableScan({ page, grid, onMend, onPoint }: Props) {
  const view = useViewer(page);
  const { matrix, viewer } = view;
  const active = grid && outlineOf(grid.table, grid.cell);
  useEffect(() => {
    view.fitWidth(grid ? bounds(grid.table.corners.flat()) : [0, 0, ...page.size], true);
  }, [viewer, grid?.index]);
  useEffect(() => {
    if (active) view.reveal(bounds(active));
  }, [viewer, grid?.index, grid?.cell.row, grid?.cell.column]);

  const onClick = useRef((_: OpenSeadragon.CanvasClickEvent) => {});
  onClick.current = ({ position, quick, shift }) => {
    if (!quick) return;
    const point = view.onScan(position);
    if (onPoint) return onPoint(point);
    page.tables.forEach((table, index) => {
      const cell = table.cells.find((own) => contains(outlineOf(table, own), point));
      if (cell) grid?.select(index, placeOf(cell), shift);
    });
    refocus();
  };
  useEffect(
    () => void viewer?.addHandler("canvas-click", (event) => onClick.current(event)),
    [viewer],
  );

  const { row = 0, column = 0, rows = 0, columns = 0 } = grid?.cell ?? {};
  const edges = [row, column + columns, row + rows, column];
  return (
    <section class="scan" data-mode={onPoint ? "split" : "read"} aria-label="Scan">
      <div ref={view.element} class="viewer" />
      {matrix && (
        <svg aria-hidden="true">
          <g transform={String(matrix)}>
            {page.tables.map((table) =>
              table.cells.map((cell) => (
                <polygon
                  key={`${table.id} ${placeOf(cell)}`}
                  class="cell"
                  points={outlineOf(table, cell).join(" ")}
                />
              )),
            )}
            {active && <polygon class="active" points={active.join(" ")} />}
            {active && <polygon points={active.join(" ")} />}
          </g>
          {grid &&
            !onPoint &&
            active?.map((point, side) => {
              const [x, y] = between(point, active[(side + 1) % 4] ?? point, side % 2 ? 0.5 : 0.8);
              const axis = side % 2 ? "column" : "row";
              const edge = edges[side] ?? 0;
              return (
                <Handle
                  key={`${axis} ${edge} ${point}`}
                  at={matrix.transformPoint({ x, y })}
                  onMove={(to) => {
                    grid.commit();
                    onMend({
                      op: "move_edge",
                      table: grid.table.id,
                      axis,
                      edge,
                      point: view.onScan(to),
                    });
                  }}
                />
              );
            })}
        </svg>
      )}
      <Zoom view={view} />
    </section>
  );
}
