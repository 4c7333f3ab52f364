import { useState } from "preact/hooks";
import { Dialog } from "../controls";
import { refusal } from "../notices";
import type { PageState } from "./usePage";

export function Transcript({ state, onClose }: { state: PageState; onClose: () => void }) {
  const [transcript, setTranscript] = useState("");
  const [replace_typed, setReplacing] = useState(false);
  const [by, setBy] = useState<string | null>(null);
  const [remarks, setRemarks] = useState<string[]>([]);
  const [isApplied, setApplied] = useState(false);
  const hasTyped = state.page?.regions.some(({ lines }) => lines.some((x) => x.author?.time));
  const submit = async (event: Event) => {
    event.preventDefault();
    const edited = await state.apply(
      by === null
        ? { op: "paste_transcript", text: transcript, replace_typed }
        : { op: "check_transcript", text: transcript, by },
    );
    if (!edited) return setRemarks([refusal.value]);
    const left = edited.unplaced.length
      ? [
          `No place was found for this, so type it in if it is there: ${edited.unplaced.join(" … ")}`,
        ]
      : [];
    setApplied(true);
    setRemarks([...edited.notes, ...left]);
    if (!edited.notes.length && !left.length) onClose();
  };
  return (
    <Dialog title="Paste a transcript" onClose={onClose}>
      <form onSubmit={submit} onInput={() => setApplied(false)}>
        <label class="field">
          The text of this page, with or without its line breaks. It replaces an earlier one. Lines
          that fit badly are shaded, and left for you to check.
          <textarea
            rows={10}
            dir="auto"
            value={transcript}
            onInput={(event) => setTranscript(event.currentTarget.value)}
          />
        </label>
        <label class="option">
          <input
            type="checkbox"
            checked={by !== null}
            onChange={() => setBy(by === null ? "" : null)}
          />
          A machine wrote it, so check each word against the ink
        </label>
        {by !== null && (
          <label class="field">
            The name of that model
            <input
              required
              pattern=".*\S.*"
              maxLength={200}
              value={by}
              onInput={(event) => setBy(event.currentTarget.value)}
            />
          </label>
        )}
        {hasTyped && by === null && (
          <label class="option">
            <input
              type="checkbox"
              checked={replace_typed}
              onChange={() => setReplacing(!replace_typed)}
            />
            Also replace the lines that were typed or confirmed here
          </label>
        )}
        {remarks.length > 0 && (
          <p class="warning" role="status">
            {remarks.join("\n")}
          </p>
        )}
        {isApplied ? (
          <button key="close" type="button" class="primary" onClick={onClose}>
            See it on the page
          </button>
        ) : (
          <button type="submit" class="primary" disabled={state.isBusy || !transcript.trim()}>
            {state.isBusy ? "Aligning…" : "Align it to the lines"}
          </button>
        )}
      </form>
    </Dialog>
  );
}

const KEYS = {
  Enter: "Accept the line, and go to the next",
  "↑ ↓": "Go to another line without accepting",
  "Alt+↓": "Try another reading of the word",
  Tab: "Take the new reading of the rest of the line",
  "Ctrl+Z, Ctrl+Y": "Undo and redo in this line, or a change just made to the page",
  "Ctrl+U": "Mark as unclear",
  "Ctrl+D": "Mark as struck out",
  "Ctrl+K": "Tag the selected words as a person, place, date and so on",
  "Page Up, Page Down": "Go to another page",
  "Ctrl+Enter": "Mark the page as done, and go to the next",
};

export function Keys({ onClose }: { onClose: () => void }) {
  return (
    <Dialog title="Keys" onClose={onClose}>
      <dl class="keys">
        {Object.entries(KEYS).map(([keys, effect]) => (
          <div key={keys}>
            <dt>
              <kbd>{keys}</kbd>
            </dt>
            <dd>{effect}</dd>
          </div>
        ))}
      </dl>
      <p class="quiet">On a Mac, ⌘ works for Ctrl. All that you type is saved at once.</p>
    </Dialog>
  );
}
