/** The scan with its lines, which can be clicked and mended. */
import { Maximize, ZoomIn, ZoomOut } from "lucide-preact";
import type OpenSeadragon from "openseadragon";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Line, Page } from "../api";
import { Tool } from "../controls";
import { refocus } from "../focus";
import {
  type Box,
  baselineOf,
  bounds,
  contains,
  corners,
  distance,
  ends,
  outline,
  type Point,
  placeBy,
} from "./geometry";
import type { Apply } from "./usePage";
import { useViewer, type Viewer } from "./useViewer";

/** "read" only points at lines; the others mend the layout. */
export type Mode = "read" | "select" | "line" | "region" | "split";

/** A shorter drag, in pixels of the screen, is a slip. */
const LEAST_DRAG = 12;

type Props = {
  page: Page;
  active?: Line;
  hit?: Box;
  mode: Mode;
  onSelect: (id: string) => void;
  onMend: Apply;
};

export function Scan(props: Props) {
  const { page, active, hit, mode, onMend } = props;
  const view = useViewer(page);
  const sketch = usePointer(view, props);
  const lines = page.regions.flatMap((region) => region.lines);
  const { matrix, viewer } = view;

  // Only a new picture is fitted.
  useEffect(() => {
    view.fitWidth(lines.length ? bounds(lines.flatMap(outline)) : [0, 0, ...page.size], true);
  }, [viewer]);
  // Only a new choice moves the view.
  useEffect(() => {
    if (active) view.reveal(bounds(outline(active)));
  }, [viewer, active?.id]);

  return (
    <section class="scan" data-mode={mode} aria-label="Scan">
      <div ref={view.element} class="viewer" />
      {matrix && (
        <svg aria-hidden="true">
          <g transform={String(matrix)}>
            {mode !== "read" && <Outlines page={page} />}
            {active && <polygon class="active" points={outline(active).join(" ")} />}
            {active && <polyline points={baselineOf(active).join(" ")} />}
            {hit && <polygon class="found" points={corners(hit).join(" ")} />}
            {sketch && (
              <polygon
                class="sketch"
                points={(mode === "region" ? corners(bounds(sketch)) : sketch).join(" ")}
              />
            )}
          </g>
          {mode === "select" &&
            active &&
            ends(baselineOf(active)).map((point, index) => (
              <Handle
                key={`${index ? "end" : "start"} ${point}`}
                at={matrix.transformPoint({ x: point[0], y: point[1] })}
                onMove={(to) =>
                  onMend({
                    op: "move_end",
                    line: active.id,
                    is_start: !index,
                    point: view.onScan(to),
                  })
                }
              />
            ))}
        </svg>
      )}
      <Zoom view={view} />
    </section>
  );
}

export function Zoom({ view }: { view: Viewer }) {
  return (
    <div class="zoom">
      <Tool icon={ZoomIn} label="Zoom in" onClick={() => view.zoom(1.4)} />
      <Tool icon={ZoomOut} label="Zoom out" onClick={() => view.zoom(1 / 1.4)} />
      <Tool icon={Maximize} label="Whole page" onClick={view.showAll} />
    </div>
  );
}

function Outlines({ page }: { page: Page }) {
  return page.regions.map(({ id, polygon, lines }) => (
    <g key={id}>
      {polygon && <polygon class="region" points={polygon.join(" ")} />}
      {lines.map((line) => (
        <polyline key={line.id} points={baselineOf(line).join(" ")} />
      ))}
    </g>
  ));
}

type Place = { x: number; y: number };

export function Handle({ at, onMove }: { at: Place; onMove: (to: Place) => void }) {
  const [held, setHeld] = useState<Place | null>(null);
  return (
    <circle
      r={7}
      cx={(held ?? at).x}
      cy={(held ?? at).y}
      onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
      onPointerMove={({ currentTarget: circle, pointerId, clientX, clientY }) => {
        const frame = circle.ownerSVGElement?.getBoundingClientRect();
        if (frame && circle.hasPointerCapture(pointerId)) {
          setHeld({ x: clientX - frame.x, y: clientY - frame.y });
        }
      }}
      onPointerUp={() => {
        if (held) onMove(held);
        setHeld(null);
      }}
    />
  );
}

/** Clicks choose or split a line, and drags draw. Returns the ends of what is being drawn. */
function usePointer(view: Viewer, { page, mode, onSelect, onMend }: Props) {
  const [sketch, setSketch] = useState<Point[] | null>(null);
  const from = useRef<Place>({ x: 0, y: 0 });
  const isDrawing = mode === "line" || mode === "region";
  type Gesture = { position: OpenSeadragon.Point; quick?: boolean; preventDefaultAction?: boolean };

  const handlers = useRef<Record<string, (event: Gesture) => void>>({});
  handlers.current = {
    "canvas-press": ({ position }) => {
      from.current = position;
    },
    "canvas-drag": (event) => {
      event.preventDefaultAction = isDrawing;
      if (isDrawing) setSketch([from.current, event.position].map(view.onScan));
    },
    "canvas-release": ({ position: to }) => {
      setSketch(null);
      const [across, down] = [to.x - from.current.x, to.y - from.current.y];
      if (!isDrawing || distance([0, 0], [across, down]) < LEAST_DRAG) return;
      // A baseline runs rightwards, unless it was drawn up or down a margin.
      const places = -across > Math.abs(down) ? [to, from.current] : [from.current, to];
      const points = places.map(view.onScan);
      onMend(
        mode === "line"
          ? { op: "draw_line", baseline: points }
          : { op: "draw_region", polygon: corners(bounds(points)) },
      );
    },
    "canvas-click": ({ position, quick }) => {
      const point = view.onScan(position);
      const away = (line: Line) => placeBy(baselineOf(line), point).away;
      const [line] = page.regions
        .flatMap((region) => region.lines)
        .filter((line) => contains(outline(line), point) || away(line) < page.size[1] / 150)
        .sort((a, b) => away(a) - away(b));
      if (!quick || !line) return;
      if (mode === "split") onMend({ op: "split_line", line: line.id, point });
      else onSelect(line.id);
      refocus();
    },
  };
  useEffect(() => {
    for (const name of Object.keys(handlers.current)) {
      view.viewer?.addHandler(name as "canvas-click", (event) => handlers.current[name]?.(event));
    }
  }, [view.viewer]);
  return sketch;
}
