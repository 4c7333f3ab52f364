/** Numbers and codes as people say them. */
export const counted = (count: number, noun: string) =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export const percent = (share: number) => `${Math.round(100 * share)}%`;

export function languageName(code: string): string {
  if (code === "und") return "No language (letters only)";
  try {
    return new Intl.DisplayNames("en", { type: "language" }).of(code) ?? code;
  } catch {
    return code;
  }
}

export const modelName = (name: string) => name.replace(/\.hwr$/, "");
