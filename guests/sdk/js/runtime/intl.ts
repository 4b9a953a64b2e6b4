/** The engine has no `Intl`. Packages make its formatters as they load, and mostly never use them. */

function lacking(name: string): () => object {
  const use = (): never => {
    throw new Error(`Intl.${name} was used, and the sandbox's engine has no Intl`);
  };
  const methods = Object.fromEntries(["compare", "format", "formatToParts", "of", "segment", "select"].map((method) => [method, use]));
  return function Formatter() {
    return { ...methods, resolvedOptions: () => ({ locale: "en-US", timeZone: "UTC" }) };
  };
}

export const Collator = lacking("Collator");
export const DateTimeFormat = lacking("DateTimeFormat");
export const ListFormat = lacking("ListFormat");
export const NumberFormat = lacking("NumberFormat");
export const PluralRules = lacking("PluralRules");
export const RelativeTimeFormat = lacking("RelativeTimeFormat");
export const Segmenter = lacking("Segmenter");
