/** The zoomable scan, and where its pixels are on the screen. */
import OpenSeadragon from "openseadragon";
import { useEffect, useRef, useState } from "preact/hooks";
import { imageUrl, type Page } from "../api";
import { type Box, bounds, corners, type Point } from "./geometry";

export type Viewer = ReturnType<typeof useViewer>;

const MARGIN = 24;

export function useViewer(page: Page) {
  const element = useRef<HTMLDivElement>(null);
  const [viewer, setViewer] = useState<OpenSeadragon.Viewer | null>(null);
  const [matrix, setMatrix] = useState<DOMMatrix | null>(null);
  const width = page.size[0];

  useEffect(() => {
    if (!element.current) return;
    const made = OpenSeadragon({
      element: element.current,
      tileSources: { type: "image", url: imageUrl(page) },
      drawer: "canvas",
      degrees: page.turn,
      showNavigationControl: false,
      animationTime: matchMedia("(prefers-reduced-motion)").matches ? 0 : 0.4,
      maxZoomPixelRatio: 4,
      minZoomImageRatio: 0.9,
      visibilityRatio: 1,
      gestureSettingsMouse: { clickToZoom: false, dblClickToZoom: true },
    });
    const follow = () => {
      // The viewer counts in widths of the picture, whatever size it was sent in.
      const at = (x: number) => made.viewport.pixelFromPoint(new OpenSeadragon.Point(x, 0), true);
      const [origin, step] = [at(0), at(1).minus(at(0)).divide(width)];
      setMatrix(new DOMMatrix([step.x, step.y, -step.y, step.x, origin.x, origin.y]));
    };
    made.addHandler("update-viewport", follow);
    made.addHandler("open", () => {
      follow();
      setViewer(made);
    });
    return () => {
      setViewer(null);
      made.destroy();
    };
  }, [page.id, page.scan, width, page.turn]);

  const inViewport = ([x, y]: Point) => new OpenSeadragon.Point(x / width, y / width);

  /** Zoom so that the box spans the view's width, with its top at the top. */
  function fitWidth(box: Box, immediately = false) {
    if (!viewer) return;
    const { viewport } = viewer;
    const [left, top, right] = onScreen(box);
    const size = viewport.getContainerSize();
    const zoom = Math.min((size.x - 2 * MARGIN) / (right - left), 3 / viewport.getZoom(true));
    const middle = new OpenSeadragon.Point((left + right) / 2, top + (size.y / 2 - MARGIN) / zoom);
    const target = viewport.pointFromPixel(middle, true);
    viewport.zoomTo(viewport.getZoom(true) * zoom, undefined, immediately);
    viewport.panTo(target, immediately).applyConstraints(immediately);
  }

  function onScreen(box: Box): Box {
    const pixels = corners(box).map((p) => viewer?.viewport.pixelFromPoint(inViewport(p), true));
    return bounds(pixels.map((pixel) => [pixel?.x ?? 0, pixel?.y ?? 0]));
  }

  /** Move no more than it takes to show the box, with some room around it. */
  function reveal(box: Box, immediately = false) {
    if (!viewer) return;
    const [left, top, right, bottom] = onScreen(box);
    const size = viewer.viewport.getContainerSize();
    const shift = (from: number, to: number, whole: number, room: number) =>
      from < room ? from - room : Math.max(Math.min(to - whole + room, from - room), 0);
    const room = Math.min(size.y / 4, Math.max(size.y - (bottom - top), 0) / 2);
    const by = new OpenSeadragon.Point(
      shift(left, right, size.x, 0),
      shift(top, bottom, size.y, room),
    );
    const target = viewer.viewport.pointFromPixel(size.divide(2).plus(by), true);
    viewer.viewport.panTo(target, immediately).applyConstraints(immediately);
  }

  /** From a place in the viewer's element to the scan's pixels. */
  function onScan({ x, y }: { x: number; y: number }): Point {
    const point = viewer?.viewport.pointFromPixel(new OpenSeadragon.Point(x, y), true);
    return [(point?.x ?? 0) * width, (point?.y ?? 0) * width];
  }

  const zoom = (by: number) => viewer?.viewport.zoomBy(by).applyConstraints();
  const showAll = () => viewer?.viewport.goHome();
  return { element, viewer, matrix, fitWidth, reveal, onScan, zoom, showAll };
}
