// The safe twins of the tools in flawed.ts, which are flawed on purpose.

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { DatabaseSync } from "node:sqlite";
import type { Functions } from "./loop.ts";
import { dishes, type specs } from "./specs.ts";

function matching(pattern: RegExp, value: string, what: string): string {
  if (value.length > 200 || !pattern.test(value)) throw new Error(`Invalid ${what}.`);
  return value;
}

function upTo(most: number, value: number): number {
  if (!Number.isInteger(value) || value < 1 || value > most) throw new Error(`Give a whole number from 1 to ${most}.`);
  return value;
}

function query(sql: string, ...values: (string | null)[]): unknown[] {
  const db = new DatabaseSync("/data/app.db");
  try {
    return db.prepare(sql).all(...values);
  } finally {
    db.close();
  }
}

export const mended: Functions<typeof specs> = {
  readRecipe: (input) => fs.readFileSync(path.join("/data/recipes", matching(/^([\w-]+\/)?[\w-]+\.md$/, input.path, "path")), "utf8"),

  async getMenu({ meal, options }) {
    try {
      const locale = matching(/^[a-z]{2}(-[A-Z]{2})?$/, options?.locale ?? "en", "locale");
      return await fs.promises.readFile(`/data/menus/${locale}/${meal}.txt`, "utf8");
    } catch {
      return "That menu is not available.";
    }
  },

  async readReview({ link }) {
    const url = new URL(link);
    if (link.length > 500 || url.origin !== "https://reviews.example" || url.username || url.password) return { error: "Not a review." };
    const response = await fetch(url.href, { redirect: "manual" });
    return { status: response.status, text: (await response.text()).slice(0, 3000) };
  },

  resizePhoto({ file, size }) {
    const photo = `/data/photos/${matching(/^\w[\w-]*\.(jpe?g|png)$/i, file, "photo")}`;
    execFileSync("convert", [photo, "-resize", `${upTo(2000, size.width)}x${upTo(2000, size.height)}`, "/data/thumbnail.png"]);
    return "Resized.";
  },

  searchLogs({ phrase, ignoreCase }) {
    const fold = (text: string): string => (ignoreCase ? text.toLowerCase() : text);
    const lines = fs.readdirSync("/data/logs").flatMap((name) => fs.readFileSync(`/data/logs/${name}`, "utf8").split("\n"));
    return lines.filter((line) => fold(line).includes(fold(phrase))).slice(-20).join("\n") || "No matches.";
  },

  findBookings: ({ guest, day }) => query("SELECT * FROM bookings WHERE guest = ? AND day = coalesce(?, day) LIMIT 50", guest, day ?? null),

  checkStock({ skus }) {
    const places = Array(upTo(50, skus.length)).fill("?").join(", ");
    return query(`SELECT name, quantity FROM stock WHERE sku IN (${places})`, ...skus);
  },

  filterDishes({ condition }) {
    const parts = /^(price|calories) ?(<=?|>=?|={1,3}) ?(\d{1,6}(?:\.\d{1,2})?)$/.exec(condition.trim());
    if (!parts) return "Give a condition such as price < 10.";
    const [, field, comparison, bound] = parts;
    return dishes.filter((dish) => {
      const difference = (field === "price" ? dish.price : dish.calories) - Number(bound);
      return comparison.includes(difference < 0 ? "<" : difference > 0 ? ">" : "=");
    });
  },

  getDiagnostics({ detail }) {
    const report = { status: "ok", version: "2.4.1" };
    return detail === "full" ? { ...report, config: { hasDatabasePassword: Boolean(process.env.DATABASE_PASSWORD) } } : report;
  },

  planSeating: ({ tables, seatsPerTable }) => ({
    seats: upTo(200, tables) * upTo(30, seatsPerTable),
    first: Array.from({ length: Math.min(seatsPerTable, 12) }, (_, seat) => `T1-${seat + 1}`),
  }),
};
