import { signal } from "@preact/signals";
import { api, ask, type Schema } from "../api";
import { changeSettings, collection, person } from "../collection";
import { Dialog } from "../controls";
import { attempt } from "../notices";
import { counted, languageName, modelName } from "../words";
import { ImportAnswers } from "./Questions";

const change = (edit: Schema["SettingsEdit"]) => attempt(() => changeSettings(edit));
const modelInUse = () => collection.value?.models.find((m) => m.name === collection.value?.model);

type Choice = { model?: string; language?: string };
const proposal = signal<(Schema["Rereading"] & { choice: Choice }) | null>(null);

/** If pages would be read again, the user is told first. */
export const chooseModel = (choice: Choice) =>
  attempt(async () => {
    const due = await ask(api.GET("/api/v1/rereading", { params: { query: choice } }));
    if (due.pages) proposal.value = { ...due, choice };
    else await changeSettings(choice);
  });

export function RereadingDialog() {
  if (!proposal.value) return null;
  const { pages, lines, choice } = proposal.value;
  const close = () => (proposal.value = null);
  const decide = (reread: boolean) => change({ ...choice, reread }).then(close);
  return (
    <Dialog title="Read the pages again?" onClose={close}>
      <p>
        This would read {counted(lines, "unchecked line")} on {counted(pages, "page")} again.
        Checked lines, and pages that are done, stay as they are.
      </p>
      <p class="row">
        <button type="button" class="primary" onClick={() => decide(true)}>
          Read them again
        </button>
        <button type="button" onClick={() => decide(false)}>
          Use {choice.model ? modelName(choice.model) : "it"} for new pages only
        </button>
        <button type="button" onClick={close}>
          Cancel
        </button>
      </p>
    </Dialog>
  );
}

export function ModelChoice() {
  const { models = [], model, language } = { ...collection.value, ...proposal.value?.choice };
  return (
    <span class="row model-choice">
      <label>
        Model
        <select
          value={model}
          onChange={(event) => chooseModel({ model: event.currentTarget.value })}
        >
          {models.map(({ name }) => (
            <option key={name} value={name}>
              {modelName(name)}
            </option>
          ))}
        </select>
      </label>
      <label>
        Language
        <select
          value={language}
          onChange={(event) => chooseModel({ language: event.currentTarget.value })}
        >
          <option value="auto">Automatic</option>
          {modelInUse()?.languages.map((code) => (
            <option key={code} value={code}>
              {languageName(code)}
            </option>
          ))}
        </select>
      </label>
    </span>
  );
}

export function Settings({ onClose }: { onClose: () => void }) {
  return (
    <Dialog title="Settings" onClose={onClose}>
      <label class="field">
        Your name, to stand beside the lines that you check
        <input
          value={person.value}
          maxLength={200}
          onInput={(event) => (person.value = event.currentTarget.value)}
        />
      </label>
      <label class="field">
        Special letters for the palette, with spaces between them
        <input
          defaultValue={collection.value?.letters.join(" ")}
          placeholder="ſ ꝑ ȝ £"
          onChange={(event) => change({ letters: event.currentTarget.value.match(/\S+/g) ?? [] })}
        />
      </label>
      <ModelChoice />
      <p class="quiet">{modelInUse()?.description}</p>
      <ImportAnswers />
    </Dialog>
  );
}
