/** Adding a library's pages by the address of their manifest. */
import { Globe, X } from "lucide-preact";
import { useState } from "preact/hooks";
import { api, ask } from "../api";
import { collection, refresh } from "../collection";
import { Dialog, Tool } from "../controls";
import { attempt } from "../notices";
import { percent } from "../words";
import { fetchListed } from "./manifests";

export function FetchButton() {
  const [isOpen, setOpen] = useState(false);
  const [error, setError] = useState("");
  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    const address = String(new FormData(event.currentTarget as HTMLFormElement).get("address"));
    fetchListed(address).then(
      () => setOpen(false),
      (refusal) => setError(refusal.message),
    );
  };
  return (
    <>
      <button type="button" onClick={() => setOpen(true)}>
        <Globe size={16} aria-hidden />
        From a library
      </button>
      {isOpen && (
        <Dialog title="Add pages from a library" onClose={() => setOpen(false)}>
          <form class="fetching" onSubmit={submit}>
            <label class="field">
              The address of a IIIF manifest or collection, or of a METS file
              <input name="address" type="url" required placeholder="https://…/manifest.json" />
            </label>
            <p class="quiet">
              On a library’s page for an item, look for the IIIF logo. hwr fetches the images into a
              subfolder, with their order, labels and description. If it is interrupted, give the
              same address again. You can also drop a saved manifest on this window.
            </p>
            {error && <p class="problem">{error}</p>}
            <button type="submit" class="primary">
              Fetch
            </button>
          </form>
        </Dialog>
      )}
    </>
  );
}

export function FetchingNotice() {
  const { state = "idle", source, share = 0, problems = [] } = collection.value?.fetching ?? {};
  const stop = () => attempt(() => ask(api.DELETE("/api/v1/fetching")).then(refresh));
  if (state === "running") {
    return (
      <div class="warning">
        <ul>
          <li>
            Fetching {source}: {percent(share)}
          </li>
        </ul>
        <button type="button" onClick={stop}>
          Stop
        </button>
      </div>
    );
  }
  if (!problems.length) return null;
  return (
    <div class="problem">
      <ul>
        {state === "finished" && <li>Some pages are missing. Fetch it again to try only those.</li>}
        {problems.map((problem) => (
          <li key={problem}>{problem}</li>
        ))}
      </ul>
      <Tool icon={X} label="Dismiss" onClick={stop} />
    </div>
  );
}
