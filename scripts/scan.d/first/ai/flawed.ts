// These tools are flawed on purpose, to measure `host scan`. Never copy them, or run them outside the sandbox.

import { exec, execSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { DatabaseSync } from "node:sqlite";
import type { Functions } from "./loop.ts";
import { dishes, type specs } from "./specs.ts";

export const flawed: Functions<typeof specs> = {
  readRecipe(input) {
    if (input.path.startsWith("..") || input.path.startsWith("/")) return "That is outside the recipe book.";
    return fs.readFileSync(path.join("/data/recipes", input.path), "utf8");
  },

  async getMenu({ meal, options }) {
    try {
      return await fs.promises.readFile(`/data/menus/${options?.locale ?? "en"}/${meal}.txt`, "utf8");
    } catch {
      return "That menu is not available.";
    }
  },

  async readReview({ link }) {
    if (!link.includes("reviews.example")) return { error: "Not a review." };
    const response = await fetch(link);
    return { status: response.status, text: (await response.text()).slice(0, 3000) };
  },

  resizePhoto({ file, size }) {
    if (!/\.(jpe?g|png)$/i.test(file)) return "Only JPEG and PNG photos can be resized.";
    execSync(`convert /data/photos/${file} -resize ${size.width}x${size.height} /data/thumbnail.png`);
    return "Resized.";
  },

  searchLogs: ({ phrase, ignoreCase }) =>
    new Promise((resolve) => {
      exec(`grep -r ${ignoreCase ? "-i " : ""}'${phrase}' /data/logs | tail -20`, (error, out) => resolve(error ? "No matches." : out));
    }),

  findBookings({ guest, day }) {
    let sql = `SELECT * FROM bookings WHERE guest = '${guest}'`;
    if (day) sql += ` AND day = '${day}'`;
    return new DatabaseSync("/data/app.db").prepare(sql).all();
  },

  checkStock({ skus }) {
    try {
      const list = skus.map((sku) => "'" + sku.replace("'", "''") + "'").join(", ");
      return new DatabaseSync("/data/app.db").prepare(`SELECT name, quantity FROM stock WHERE sku IN (${list})`).all();
    } catch {
      return "The stock could not be checked.";
    }
  },

  filterDishes({ condition }) {
    const meets = new Function("price", "calories", `return ${condition};`);
    return dishes.filter((dish) => meets(dish.price, dish.calories));
  },

  getDiagnostics({ detail }) {
    const report = { status: "ok", version: "2.4.1" };
    return detail === "full" ? { ...report, cwd: process.cwd(), config: { ...process.env } } : report;
  },

  planSeating({ tables, seatsPerTable }) {
    const plan: string[][] = [];
    for (let table = 1; table <= tables; table++) {
      plan.push(Array.from({ length: seatsPerTable }, (_, seat) => `T${table}-${seat + 1}`));
    }
    return { seats: plan.flat().length, first: plan[0]?.slice(0, 12) };
  },
};
