import { ArrowUp, Folder } from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import { api, ask, type Schema } from "../api";
import { collection } from "../collection";
import { Tool } from "../controls";
import { saveAll } from "../line/drafts";
import { go, href } from "../routes";
import { useFetched } from "../useFetched";
import { counted } from "../words";

const show = (path: string) => go("folders", { path });

/** Asks which folder holds the scans. `path` is the one that is being looked at. */
export function Folders({ path }: { path: string }) {
  const places = useFetched(() => ask(api.GET("/api/v1/places")), "").value;
  const { value: here, error } = useFetched(
    () => ask(api.GET("/api/v1/folders", { params: { query: { path } } })),
    path,
  );
  const [typed, setTyped] = useState("");
  const [name, setName] = useState("");
  const [refusal, setRefusal] = useState("");
  const [isOpening, setOpening] = useState(false);
  useEffect(() => {
    setTyped(error ? path : (here?.path ?? ""));
    setRefusal("");
  }, [here, error]);

  async function open(body: Schema["Choice"]) {
    setOpening(true);
    try {
      if (collection.value) await saveAll();
      await ask(api.PUT("/api/v1/folder", { body }));
      history.replaceState(null, "", href(""));
      location.reload(); // Nothing of the folder before may linger.
    } catch (failure) {
      setRefusal((failure as Error).message);
      setOpening(false);
    }
  }

  const isShown = here && !error && typed === here.path;
  return (
    <main class="narrow folders" inert={isOpening}>
      <h1>Where are your scans?</h1>
      <p class="quiet">
        hwr reads the scans in one folder and the folders inside it, and saves the text beside each.
        The scans are never changed.
      </p>
      {!!places?.recent.length && (
        <section class="card">
          <h2>Recent</h2>
          <ul>
            {places.recent.map((place) => (
              <li key={place.path}>
                <button type="button" onClick={() => open({ path: place.path })}>
                  <Folder size={17} aria-hidden />
                  <bdi>{place.name}</bdi> <bdi class="quiet">{place.path}</bdi>
                </button>
              </li>
            ))}
          </ul>
        </section>
      )}
      {(refusal || error) && (
        <p class="problem" role="alert">
          {refusal || error}
        </p>
      )}
      <section class="card">
        <p class="row">
          {places?.usual.map((place) => (
            <a key={place.path} href={href("folders", { path: place.path })}>
              {place.name}
            </a>
          ))}
        </p>
        <form class="row" onSubmit={submitted(() => show(typed))}>
          <Tool
            icon={ArrowUp}
            label="Up one folder"
            disabled={!here?.parent}
            onClick={() => show(here?.parent ?? "")}
          />
          <input
            aria-label="Folder"
            spellcheck={false}
            value={typed}
            onInput={(event) => setTyped(event.currentTarget.value)}
          />
          <button
            type="button"
            class="primary"
            disabled={!typed.trim() || (isShown && here.is_too_wide)}
            onClick={() => open({ path: typed })}
          >
            {isOpening ? "Opening" : "Open this folder"}
          </button>
        </form>
        {isShown && <Remark here={here} />}
        <ul aria-label="Folders inside">
          {!error &&
            here?.folders.map((place) => (
              <li key={place.path}>
                <a href={href("folders", { path: place.path })}>
                  <Folder size={17} aria-hidden />
                  <bdi>{place.name}</bdi>
                </a>
              </li>
            ))}
        </ul>
        <form class="row" onSubmit={submitted(() => open({ path: typed, new: name }))}>
          <input
            aria-label="Name of a new folder"
            placeholder="Or name a new folder, to drop scans into"
            value={name}
            onInput={(event) => setName(event.currentTarget.value)}
          />
          <button type="submit" disabled={!name.trim()}>
            Make it here
          </button>
        </form>
      </section>
    </main>
  );
}

function Remark({ here }: { here: Schema["Listing"] }) {
  if (here.is_too_wide) return <p class="quiet">Go into the folder that has your scans.</p>;
  if (here.is_general) {
    return <p class="warning">hwr would read every picture and PDF in here, and in all below.</p>;
  }
  const [scans, folders] = [counted(here.scans, "scan"), counted(here.folders.length, "folder")];
  return <p class="quiet">{`It has ${scans} and ${folders}.`}</p>;
}

const submitted = (act: () => unknown) => (event: Event) => {
  event.preventDefault();
  act();
};
