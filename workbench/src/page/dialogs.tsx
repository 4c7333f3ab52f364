import { useState } from "preact/hooks";
import { Dialog } from "../controls";
import type { PageState } from "./usePage";

export function Transcript({ state, onClose }: { state: PageState; onClose: () => void }) {
  const [transcript, setTranscript] = useState("");
  const [unplaced, setUnplaced] = useState<string[]>([]);
  const submit = async (event: Event) => {
    event.preventDefault();
    const left = (await state.edit(() => ({ transcript })))?.after.unplaced;
    if (left?.length === 0) onClose();
    setUnplaced(left ?? ["It could not be aligned; the cause stands at the top of the window."]);
  };
  return (
    <Dialog title="Paste a transcript" onClose={onClose}>
      <form onSubmit={submit}>
        <label class="field">
          The text of this page, with or without its line breaks. Lines that you have checked stay
          as they are, and those that fit badly are marked unclear.
          <textarea
            rows={10}
            dir="auto"
            value={transcript}
            onInput={(event) => setTranscript(event.currentTarget.value)}
          />
        </label>
        {unplaced.length > 0 && <p class="warning">Not placed: {unplaced.join(" … ")}</p>}
        <button type="submit" class="primary" disabled={state.isBusy || !transcript.trim()}>
          Align it to the lines
        </button>
      </form>
    </Dialog>
  );
}

const KEYS = {
  Enter: "Accept the line, and go to the next",
  "↑ ↓": "Go to another line without accepting",
  "Alt+↓": "Try another reading of the word",
  Tab: "Take the new reading of the rest of the line",
  "Ctrl+Z, Ctrl+Y": "Undo and redo in this line",
  "Ctrl+U": "Mark as unclear",
  "Ctrl+D": "Mark as struck out",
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
