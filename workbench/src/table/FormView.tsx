/** Drawing a register's form on one page: its columns' edges, names and kinds. */
import { useEffect, useState } from "preact/hooks";
import { api, ask, type Page, type Schema } from "../api";
import { collection, refresh, revision } from "../collection";
import { Name } from "../controls";
import { bounds } from "../page/geometry";
import { Zoom } from "../page/Scan";
import { type PageState, usePage } from "../page/usePage";
import { useViewer } from "../page/useViewer";
import { go, href } from "../routes";
import { useFetched } from "../useFetched";
import { counted } from "../words";
import { type Column, ColumnFields, tidied } from "./ColumnFields";
import { between } from "./cells";
import { divided, type Edge, edgeBetween, edgesOn, widthOf, withMoved } from "./edges";

type Known = Schema["PageForm"];
type Draft = { name: string; columns: Column[]; edges: Edge[] };

export function FormView({ id }: { id: string }) {
  const state = usePage(id);
  const params = { path: { page_id: id } };
  const { value, error } = useFetched(
    () => ask(api.GET("/api/v1/pages/{page_id}/form", { params })),
    `${id} ${revision.value}`,
  );
  const { page } = state;
  if (page && value && (page.lines || !page.waiting)) {
    return <Editor {...{ page, state }} known={value} />;
  }
  return <main class="narrow">{error ? <p class="problem">{error}</p> : "Reading the page…"}</main>;
}

function draftOf(page: Page, known: Known, name: string): Draft {
  const [edges, stored] = [edgesOn(page), known.forms[name]?.columns];
  if (!stored) {
    const columns = edges.slice(1).map((_, index) => known.guess[index] ?? { name: "" });
    return { name, columns, edges };
  }
  const widths = stored.map(({ width }) => width ?? 0);
  const isFitted = name === known.name && !page.misfit && edges.length === stored.length + 1;
  return { name, columns: stored, edges: isFitted ? edges : divided(edges, widths) };
}

function Editor({ page, state, known }: { page: Page; state: PageState; known: Known }) {
  const fresh = Object.keys(known.forms).length + 1;
  const newName = fresh > 1 ? `register ${fresh}` : "register";
  const [draft, setDraft] = useState(() => draftOf(page, known, known.name || newName));
  const folder = page.file.replace(/[^/]*$/, "");
  const parts = {
    "": "All pages",
    [page.id]: "This page only",
    ...(folder && { [folder]: `The pages in ${folder}` }),
  };
  const [part, setPart] = useState(known.name && known.part in parts ? known.part : folder);
  const [focus, setFocus] = useState(0);
  const [status, setStatus] = useState({ isBusy: false, error: "" });
  const { name, columns, edges } = draft;

  const split = (index: number) => {
    const [from, to] = [edges[index], edges[index + 1]];
    if (!from || !to) return;
    const more = edges.toSpliced(index + 1, 0, edgeBetween(from, to));
    setDraft({ name, columns: columns.toSpliced(index + 1, 0, { name: "" }), edges: more });
  };
  /** An outer column is cut off, and an inner one gives its room to the one before. */
  const remove = (index: number) => {
    const edge = index + Number(index > 0 && index + 1 === columns.length);
    setDraft({ name, columns: columns.toSpliced(index, 1), edges: edges.toSpliced(edge, 1) });
  };

  async function send(work: () => Promise<unknown>) {
    setStatus({ isBusy: true, error: "" });
    try {
      await work();
      await refresh();
      go(`page/${page.id}`, { cell: "" });
    } catch (error) {
      setStatus({ isBusy: false, error: (error as Error).message });
    }
  }
  const use = (part: string, name: string) =>
    ask(api.PUT("/api/v1/form-uses", { body: { part, name, page: page.id } }));

  async function save() {
    const written = columns.map((column, index) => ({
      ...tidied(column, index),
      width: Math.ceil(widthOf(...(edges.slice(index, index + 2) as [Edge, Edge]))),
    }));
    const body = { page_height: page.size[page.turn % 180 ? 0 : 1], columns: written };
    await ask(api.PUT("/api/v1/forms/{name}", { params: { path: { name: name.trim() } }, body }));
    await use(part, name.trim());
    // A table that has been mended keeps its edges, unless they were drawn anew here.
    if (String(edges) !== String(edgesOn(page))) await state.apply({ op: "fit_form" });
  }

  return (
    <main class="desk">
      <div class="bar">
        <h1>
          <Name name={`The form, drawn on ${page.name}`} />
        </h1>
        <a href={href(`page/${page.id}`, { cell: "" })}>Back to the page</a>
      </div>
      <div class="panes">
        <EdgesScan
          {...{ page, edges, focus }}
          onChange={(now) => setDraft({ ...draft, edges: now })}
        />
        <form
          class="text form"
          onSubmit={(event) => {
            event.preventDefault();
            send(save);
          }}
        >
          <p class="quiet">
            Drag the edges onto the page’s rules, and name each column. On two facing pages of one
            form, draw only the first.
          </p>
          {columns.map((column, index) => (
            <ColumnFields
              key={`column ${index + 1}`}
              {...{ column, index }}
              onFocus={() => setFocus(index)}
              onChange={(now) => setDraft({ ...draft, columns: columns.with(index, now) })}
              onSplit={() => split(index)}
              onRemove={columns.length > 1 ? () => remove(index) : undefined}
            />
          ))}
          <p class="row">
            <label>
              The form’s name{" "}
              <input
                required
                pattern={'[^\\/\\\\:*?"<>\\|.][^\\/\\\\:*?"<>\\|]*'}
                title="It names a file, so it cannot hold / : * ? and the like."
                maxLength={80}
                value={name}
                onInput={(event) => setDraft({ ...draft, name: event.currentTarget.value })}
              />
            </label>
            {fresh > 1 && (
              <select
                aria-label="Start from another form"
                value=""
                onChange={(event) => setDraft(draftOf(page, known, event.currentTarget.value))}
              >
                <option value="">Start from…</option>
                {Object.keys(known.forms).map((other) => (
                  <option key={other}>{other}</option>
                ))}
                <option value={newName}>a new form</option>
              </select>
            )}
          </p>
          {!status.isBusy && name.trim() in known.forms && name.trim() !== known.name && (
            <p class="warning">Saving changes the form of that name, on all pages that use it.</p>
          )}
          <p class="row saving">
            {status.error && <span class="problem">{status.error}</span>}
            <select
              aria-label="Pages to fit it to"
              value={part}
              onChange={(event) => setPart(event.currentTarget.value)}
            >
              {Object.entries(parts).map(([value, label]) => (
                <option key={value} value={value}>
                  {label}
                </option>
              ))}
            </select>
            <button type="submit" class="primary" disabled={status.isBusy}>
              Save and fit
            </button>
            {known.name && (
              <button type="button" onClick={() => send(() => use(part, ""))}>
                Stop fitting it
              </button>
            )}
          </p>
          <Misfits known={known} />
        </form>
      </div>
    </main>
  );
}

function Misfits({ known: { name, misfits } }: { known: Known }) {
  if (!name) return null;
  const waiting = collection.value?.waiting ?? 0;
  return (
    <div class="card">
      The form is in the file <code>{name}.form.json</code>.{" "}
      {misfits.length ? "It does not fit these pages:" : !waiting && "It fits all its pages."}
      <ul>
        {misfits.map(({ page, reason }) => (
          <li key={page.id}>
            <a href={href(`page/${page.id}`, { cell: "" })}>{page.name}</a>: {reason}
          </li>
        ))}
      </ul>
      {waiting > 0 && `${counted(waiting, "page")} to go.`}
    </div>
  );
}

type ScanProps = { page: Page; edges: Edge[]; focus: number; onChange: (edges: Edge[]) => void };

function EdgesScan({ page, edges, focus, onChange }: ScanProps) {
  const view = useViewer(page);
  const { matrix, viewer } = view;
  useEffect(() => {
    const [left, top, right, bottom] = bounds(edges.flat());
    const room = (right - left) / 12;
    view.fitWidth([left - room, top - room, right + room, bottom + room], true);
  }, [viewer]);
  const [from, to] = [edges[focus], edges[focus + 1]];
  const onScreen = ([x, y]: number[]) => matrix?.transformPoint({ x, y }) ?? { x: 0, y: 0 };
  return (
    <section class="scan" aria-label="Scan">
      <div ref={view.element} class="viewer" />
      {matrix && (
        <svg aria-hidden="true">
          <g transform={String(matrix)}>
            {from && to && <polygon class="active" points={[...from, to[1], to[0]].join(" ")} />}
            {edges.map((edge, index) => (
              <g key={`edge ${index + 1}`}>
                <polyline class="edge" points={edge.join(" ")} />
                <polyline
                  class="grip"
                  points={edge.join(" ")}
                  onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
                  onPointerMove={({ currentTarget: grip, pointerId, clientX, clientY }) => {
                    const frame = grip.ownerSVGElement?.getBoundingClientRect();
                    if (!frame || !grip.hasPointerCapture(pointerId)) return;
                    const point = view.onScan({ x: clientX - frame.x, y: clientY - frame.y });
                    onChange(withMoved(edges, index, point));
                  }}
                />
              </g>
            ))}
          </g>
          {edges.slice(1).map((edge, index) => {
            const { x, y } = onScreen(between(edges[index]?.[0] ?? edge[0], edge[0]));
            return (
              <text key={`column ${index + 1}`} x={x} y={Math.max(y - 6, 18)}>
                {index + 1}
              </text>
            );
          })}
        </svg>
      )}
      <Zoom view={view} />
    </section>
  );
}
