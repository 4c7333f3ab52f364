import { render } from "preact";
import { App } from "./App";
import { follow } from "./collection";
import "./styles/base.css";
import "./styles/views.css";
import "./styles/page.css";
import "./styles/table.css";
import "./styles/edition.css";
import "./styles/folders.css";

// The token is stored by now, and should not end up in a bookmark.
history.replaceState(null, "", location.pathname + location.hash);
// A key that chooses or ends a composition is no command. Safari tells of it only by this code.
addEventListener(
  "keydown",
  (event) => (event.isComposing || event.keyCode === 229) && event.stopPropagation(),
  true,
);
follow();
render(<App />, document.body);
