import type { Schema } from "../api";
import { changeSettings, collection, person } from "../collection";
import { Dialog } from "../controls";
import { attempt } from "../notices";
import { languageName, modelName } from "../words";

const change = (edit: Schema["SettingsEdit"]) => attempt(() => changeSettings(edit));
const modelInUse = () => collection.value?.models.find((m) => m.name === collection.value?.model);

export function ModelChoice() {
  const { models = [], model, language } = collection.value ?? {};
  return (
    <span class="row model-choice">
      <label>
        Model
        <select value={model} onChange={(event) => change({ model: event.currentTarget.value })}>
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
          onChange={(event) => change({ language: event.currentTarget.value })}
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
      <p class="quiet">
        {modelInUse()?.description} After a change of model or language, the lines that nobody has
        checked are read again.
      </p>
    </Dialog>
  );
}
