/** Edits to a module's source. None moves a line. */

import { isBuiltin } from "node:module";
import { parseSync } from "rolldown/utils";

/** The bundler follows only the global `require`, and not one that `createRequire` or another bundler made. @param {string} code */
export function withPlainRequire(code) {
  const made = /\b(?:const|let|var)\s+([\w$]+)\s*=\s*(?:\/\*[^*]*\*\/\s*)?(?:[\w$]+\.)?[\w$]*createRequire[\w$]*\(\s*import\.meta\.url\s*\)/i.exec(code);
  // The one that was made keeps what is no literal.
  const shadowing = /(?<=\b(?:const|let|var)\s+)require(?=\s*=[^=;]*[cC]reateRequire)|(?<![\w$.])require(?=\((?!["'][^"'\n]+["']\)|`[^`\n]*\.node`)|\.resolve\()/g;
  const unshadowed = made?.[1] === "require" ? code.replace(shadowing, "madeRequire") : code;
  // Bundlers call it `__require`, and may make it in another file.
  const names = ["__require", made?.[1] ?? "require"];
  // A minifier gives esbuild's a name that other functions have too.
  const minified = /([\w$]+)=\([\w$]+=>typeof require<"u"/.exec(code)?.[1];
  // The path of an add-on often depends on the machine, and the bundler follows only a literal one.
  const literal = unshadowed.replace(/(?<![\w$.])require\(`[^`\n]*\/([\w.-]+\.node)`\)/g, 'require("./$1")');
  return literal.replace(/(?<![\w$.])([\w$]+)(?=\(["']([^"'\n]+)["']\))/g, (name, _, id) => (names.includes(name) || (name === minified && isBuiltin(id)) ? "require" : name));
}

/** The `debug` package, often copied into a bundle, lists every variable to find its own options. @param {string} code */
export function withoutDebugsWalk(code) {
  return code.replace(/Object\.keys\(process\.env\)(?=\.filter\([^/]{0,60}\/\^debug_\/)/g, "[]");
}

/** Tells a server's main module that it is the main one, and watches the promises that it drops. @param {string} code @param {string} id */
export function asMain(code, id) {
  let edited = code;
  for (const statement of parseSync(id, code).program.body.toReversed()) {
    if (statement.type !== "ExpressionStatement") continue;
    const call = statement.expression.type === "UnaryExpression" && statement.expression.operator === "void" ? statement.expression.argument : statement.expression;
    if (call.type === "CallExpression") edited = `${edited.slice(0, call.start)}watchCall(${edited.slice(call.start, call.end)})${edited.slice(call.end)}`;
  }
  return edited.replace(/\b(?:__)?require\.main\s*===?\s*module\b|\bmodule\s*===?\s*require\.main\b|\bimport\.meta\.main\b/g, "true");
}
