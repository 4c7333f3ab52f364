/** The typed way to the server. */
import createClient from "openapi-fetch";
import type { components, operations, paths } from "./schema";

export type Schema = components["schemas"];
export type Line = Schema["Line"];
export type Page = Schema["Page"];
export type Mark = Schema["Mark"];
export type ExportQuery = operations["export"]["parameters"]["query"];
export type PagesQuery = NonNullable<operations["list_pages"]["parameters"]["query"]>;

export type Operation = Schema["OperationRequest"]["operation"];

// A cookie would also go to other programs' ports. This storage is the port's own, and lets an
// open tab go on once a restarted hwr has been opened in another.
const given = new URLSearchParams(location.search).get("token");
if (given) localStorage.setItem("hwr:token", given);
const token = () => localStorage.getItem("hwr:token") ?? "";

/** The folder that this tab shows. The server refuses its id if it serves another. */
export const own = { collection: "", name: "" };

export const api = createClient<paths>();
api.use({
  onRequest({ request }) {
    request.headers.set("Authorization", `Bearer ${token()}`);
    if (own.collection) request.headers.set("Hwr-Collection", own.collection);
  },
});

/** For an address that the browser fetches itself, such as a picture's. */
export const withToken = (url: string) => `${url}${url.includes("?") ? "&" : "?"}token=${token()}`;

/** A request that failed. The status is 0 if no answer came. */
export class Refusal extends Error {
  constructor(
    message: string,
    readonly status: number,
  ) {
    super(message);
  }
}

type Answer<T> = { data?: T; error?: { detail?: unknown }; response: Response };

export async function ask<T>(request: Promise<Answer<T>>): Promise<T> {
  const { data, error, response } = await request.catch(() => {
    throw new Refusal("hwr does not answer. Its window may have been closed; start it again.", 0);
  });
  if (response.ok) return data as T;
  const isLeftBehind = own.name && [401, 421].includes(response.status);
  const cause = isLeftBehind
    ? `This tab is for the folder “${own.name}”. Start hwr with that, and open the address that it prints.`
    : (error?.detail ?? "hwr could not finish that. If it is still running, its window says why.");
  throw new Refusal(String(cause), response.status);
}

// The client's types widen tuples to arrays, so answers that hold points need a cast.
export const getPage = (page_id: string) =>
  ask(api.GET("/api/v1/pages/{page_id}", { params: { path: { page_id } } })) as Promise<Page>;

export function imageUrl(
  page: Schema["PageSummary"],
  options: { side?: number; turn?: number; box?: number[] } = {},
): string {
  const query = new URLSearchParams({ scan: page.scan });
  for (const [name, values] of Object.entries(options)) {
    for (const value of [values].flat()) query.append(name, String(Math.round(value)));
  }
  return withToken(`/api/v1/pages/${page.id}/image?${query}`);
}

/** The options of a request whose body is a file. */
export const asBody = (file: File) => ({
  headers: { "Content-Type": "application/octet-stream" },
  body: "",
  bodySerializer: () => file,
});
