/** What was taken out of the collection, and the way back. */
import { signal } from "@preact/signals";
import { X } from "lucide-preact";
import { useState } from "preact/hooks";
import { api, ask, type Schema } from "../api";
import { collection, person, refresh } from "../collection";
import { Dialog, Name, Tool } from "../controls";
import { retryRefused } from "../line/drafts";
import { attempt, notify } from "../notices";
import { go } from "../routes";
import { useFetched } from "../useFetched";

export const lastRemoved = signal<Schema["Removed"] | null>(null);

const putBack = (removed_id: string, isShown = false) =>
  attempt(async () => {
    if (lastRemoved.value?.id === removed_id) lastRemoved.value = null;
    const params = { path: { removed_id }, query: { name: person.value } };
    const added = await ask(api.POST("/api/v1/removed/{removed_id}/return", { params }));
    notify(...added.problems);
    await refresh();
    retryRefused();
    if (isShown && added.pages[0]) go(`page/${added.pages[0]}`);
  });

export function JustRemoved() {
  const removed = lastRemoved.value;
  return (
    removed && (
      <div class="warning conflict">
        <p>
          Removed <bdi>{removed.name}</bdi>.
        </p>
        <button type="button" onClick={() => putBack(removed.id, true)}>
          Put it back
        </button>
        <Tool icon={X} label="Dismiss" onClick={() => (lastRemoved.value = null)} />
      </div>
    )
  );
}

export function RemovedButton() {
  const [isOpen, setOpen] = useState(false);
  const count = collection.value?.removed ?? 0;
  return (
    <>
      {count > 0 && (
        <button type="button" onClick={() => setOpen(true)}>
          Removed <span class="quiet">{count}</span>
        </button>
      )}
      {isOpen && <RemovedList count={count} onClose={() => setOpen(false)} />}
    </>
  );
}

function RemovedList({ count, onClose }: { count: number; onClose: () => void }) {
  const { value } = useFetched(() => ask(api.GET("/api/v1/removed")), String(count));
  return (
    <Dialog title="Removed" onClose={onClose}>
      {value?.length === 0 && <p class="quiet">Everything is back.</p>}
      <ol class="history">
        {value?.map(({ id, name, time }) => (
          <li key={id}>
            <span>
              <Name name={name} />
              <span class="quiet">{new Date(time).toLocaleString()}</span>
            </span>
            <button type="button" onClick={() => putBack(id)}>
              Put back
            </button>
          </li>
        ))}
      </ol>
    </Dialog>
  );
}
