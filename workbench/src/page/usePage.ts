/** One page as the server has it, and the changes that concern all of it. */
import { useEffect, useRef, useState } from "preact/hooks";
import { api, ask, getPage, type Page, type Schema } from "../api";
import { person, refresh, revision } from "../collection";
import { onSaved, saveAll } from "../line/drafts";
import { attempt } from "../notices";
import { type Layout, layoutOf, type Mend } from "./mending";

type Edit = Omit<Schema["PageEdit"], "version">;
export type PageState = ReturnType<typeof usePage>;

export function usePage(id: string) {
  const [page, setPage] = useState<Page | null>(null);
  const [error, setError] = useState("");
  const [isBusy, setBusy] = useState(false);
  const writes = useRef(0);
  const mends = useRef<{ layout: Layout; before: string; after: string }[]>([]).current;
  const seen = revision.value;

  // A new revision may hold a new page.
  useEffect(() => {
    const known = ++writes.current;
    getPage(id).then(
      // An answer that a save has overtaken would bring the old text back.
      (now) => known === writes.current && setPage(now),
      (refusal) => setError(refusal.message),
    );
  }, [id, seen]);
  useEffect(
    () =>
      onSaved((pageId, line) => {
        if (pageId !== id) return;
        writes.current++;
        const patched = (region: Schema["Region"]) => ({
          ...region,
          lines: region.lines.map((old) => (old.id === line.id ? line : old)),
        });
        setPage((old) => old && { ...old, regions: old.regions.map(patched) });
        refresh();
      }),
    [id],
  );

  /** `describe` sees the page as it is now, so that the edit undoes nobody's work. */
  async function edit(describe: (now: Page) => Edit) {
    let result: { before: Page; after: Schema["EditedPage"] } | undefined;
    setBusy(true);
    await attempt(async () => {
      await saveAll();
      const before = await getPage(id);
      const body = { ...describe(before), version: before.version, name: person.value };
      const params = { path: { page_id: id } };
      const after = await ask(api.PATCH("/api/v1/pages/{page_id}", { params, body }));
      result = { before, after: after as Schema["EditedPage"] };
      writes.current++;
      setPage(result.after);
    });
    setBusy(false);
    refresh();
    return result;
  }

  async function mend(change: Mend) {
    const result = await edit((now) => {
      const regions = layoutOf(now);
      change(regions);
      return { regions };
    });
    if (!result) return;
    const { before, after } = result;
    mends.push({ layout: layoutOf(before), before: before.version, after: after.version });
    setPage({ ...after });
  }

  async function undoMend() {
    const last = mends.pop();
    if (!last) return;
    const result = await edit((now) => {
      if (now.version !== last.after) throw new Error("The page has changed since then.");
      return { regions: last.layout };
    });
    const earlier = mends.at(-1);
    if (result && earlier?.after === last.before) earlier.after = result.after.version;
  }

  const canUndoMend = page !== null && mends.at(-1)?.after === page.version;
  return { page, error, isBusy, edit, mend, undoMend, canUndoMend };
}
