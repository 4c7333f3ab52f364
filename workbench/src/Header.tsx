import {
  Download,
  FolderOpen,
  Settings as Gear,
  Pause,
  Play,
  Search,
  Sparkles,
} from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import { changeSettings, collection, pageCount } from "./collection";
import { AddPages, Tool } from "./controls";
import { attempt } from "./notices";
import { go, href, route } from "./routes";
import { Export } from "./views/Export";
import { askLargeModel } from "./views/LargeModel";
import { Settings } from "./views/Settings";
import { counted, percent } from "./words";

const VIEWS = {
  "": "Pages",
  documents: "Documents",
  names: "Names",
  doubts: "Worst lines",
  cells: "Worst cells",
  teach: "Teach",
};

export function Header() {
  const [dialog, setDialog] = useState<"export" | "settings" | null>(null);
  const [, view, id] = route.value.pathname.split("/");
  const { name = "", waiting = 0, teaching, is_paused } = collection.value ?? {};
  useEffect(() => {
    document.title = name ? `${name} · hwr` : "hwr";
  }, [name]);
  const views = Object.entries(VIEWS).filter(
    ([path]) => path !== "cells" || collection.value?.tables,
  );
  const close = () => setDialog(null);
  return (
    <header>
      <a class="brand" href={href("")}>
        <img src="icon.svg" alt="hwr" />
        <bdi>{name}</bdi>
      </a>
      {collection.value?.may_choose && (
        <Tool icon={FolderOpen} label="Open another folder" onClick={() => go("folders")} />
      )}
      {pageCount.value > 0 && (
        <>
          <nav aria-label="Views">
            {views.map(([path, label]) => (
              <a key={path} href={href(path)} aria-current={view === path ? "page" : undefined}>
                {label}
              </a>
            ))}
          </nav>
          <span class="activity quiet">
            {teaching?.state === "running"
              ? `Teaching: ${percent(teaching.share)}`
              : waiting > 0 &&
                `${is_paused ? "Paused" : "Reading"}: ${counted(waiting, "page")} to go`}
          </span>
          {(waiting > 0 || is_paused) && (
            <Tool
              icon={is_paused ? Play : Pause}
              label={is_paused ? "Go on reading" : "Pause reading"}
              onClick={() => attempt(() => changeSettings({ is_paused: !is_paused }))}
            />
          )}
          <SearchField />
          <AddPages />
          <Tool icon={Sparkles} label="Ask a large model" onClick={() => askLargeModel()} />
          <Tool icon={Download} label="Export" onClick={() => setDialog("export")}>
            <span>Export</span>
          </Tool>
          <Tool icon={Gear} label="Settings" onClick={() => setDialog("settings")} />
        </>
      )}
      {dialog === "export" && <Export page={view === "page" ? id : undefined} onClose={close} />}
      {dialog === "settings" && <Settings onClose={close} />}
    </header>
  );
}

function SearchField() {
  const [query, setQuery] = useState(route.value.searchParams.get("query") ?? "");
  return (
    <search>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          // The state may lag behind the last keys.
          go("search", { query: String(new FormData(event.currentTarget).get("query")) });
        }}
      >
        <Search size={16} aria-hidden />
        <input
          type="search"
          name="query"
          autocomplete="off"
          dir="auto"
          aria-label="Search the collection"
          placeholder="Search"
          value={query}
          onInput={(event) => setQuery(event.currentTarget.value)}
        />
      </form>
    </search>
  );
}
