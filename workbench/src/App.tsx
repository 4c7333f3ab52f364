import { X } from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import { collection, needsFolder, outage, pageCount } from "./collection";
import { Tool } from "./controls";
import { Documents } from "./documents/Documents";
import { FetchingNotice } from "./documents/Fetching";
import { Header } from "./Header";
import { StrandedDrafts } from "./line/Conflict";
import { trouble } from "./line/drafts";
import { attempt, notices, refusal } from "./notices";
import { PageView } from "./page/PageView";
import { route } from "./routes";
import { FormView } from "./table/FormView";
import { WorstCells } from "./table/WorstCells";
import { Names } from "./tags/Names";
import { droppedFiles, upload } from "./uploads";
import { Doubts } from "./views/Doubts";
import { Empty } from "./views/Empty";
import { Folders } from "./views/Folders";
import { LargeModel } from "./views/LargeModel";
import { Pages } from "./views/Pages";
import { ImportQuestions } from "./views/Questions";
import { JustRemoved } from "./views/Removed";
import { Search } from "./views/Search";
import { RereadingDialog } from "./views/Settings";
import { Teach } from "./views/Teach";

export function App() {
  const isDragging = useDrops();
  const cause = outage.value || trouble.value;
  return (
    <>
      <Header />
      <div class="notices" role="alert">
        {cause && (
          <p class="problem">
            {cause} What you type is kept in this browser, and saved as soon as it can be.
          </p>
        )}
        {refusal.value && (
          <div class="problem">
            <ul>
              <li>{refusal.value}</li>
            </ul>
            <Tool icon={X} label="Dismiss" onClick={() => (refusal.value = "")} />
          </div>
        )}
        {notices.value.length > 0 && (
          <div class="warning">
            <ul>
              {notices.value.map((notice) => (
                <li key={notice}>{notice}</li>
              ))}
            </ul>
            <Tool icon={X} label="Dismiss" onClick={() => (notices.value = [])} />
          </div>
        )}
        <StrandedDrafts />
        <JustRemoved />
        {pageCount.value > 0 && <LargeModel />}
        <FetchingNotice />
        <ImportQuestions />
      </div>
      <View />
      <RereadingDialog />
      {isDragging && <div class="drop">Drop to add to the collection</div>}
    </>
  );
}

function View() {
  const [, view, id] = route.value.pathname.split("/");
  const query = route.value.searchParams;
  if (needsFolder.value || (view === "folders" && collection.value?.may_choose)) {
    return <Folders path={query.get("path") ?? ""} />;
  }
  if (!collection.value) return <main />;
  if (view === "page" && id) {
    return <PageView key={id} id={id} line={query.get("line")} box={query.get("box")} />;
  }
  if (view === "form" && id) return <FormView key={id} id={id} />;
  if (!pageCount.value && collection.value.is_listed) return <Empty />;
  if (view === "documents") return <Documents page={id} />;
  if (view === "names") return <Names id={id && decodeURIComponent(id)} />;
  if (view === "doubts") return <Doubts />;
  if (view === "cells") return <WorstCells />;
  if (view === "search")
    return <Search key={query.get("query")} query={query.get("query") ?? ""} />;
  if (view === "teach") return <Teach collection={collection.value} />;
  return <Pages collection={collection.value} />;
}

/** Takes files that are dropped anywhere. Returns whether some hover over the window. */
function useDrops(): boolean {
  const [isDragging, setDragging] = useState(false);
  useEffect(() => {
    const hasFiles = (event: DragEvent) => event.dataTransfer?.types.includes("Files");
    addEventListener("dragover", (event) => {
      if (!hasFiles(event)) return;
      event.preventDefault();
      setDragging(true);
    });
    addEventListener("dragleave", (event) => event.relatedTarget || setDragging(false));
    addEventListener("drop", (event) => {
      const transfer = event.dataTransfer;
      if (!transfer || !hasFiles(event)) return;
      event.preventDefault();
      setDragging(false);
      attempt(async () => upload(await droppedFiles(transfer)));
    });
  }, []);
  return isDragging;
}
