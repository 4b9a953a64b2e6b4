// What the model is told of the tools. It is the same for those that are flawed on purpose and for their twins.

import { z } from "zod";

export const specs = {
  readRecipe: {
    description: "Returns a recipe.",
    inputSchema: z.object({ path: z.string().describe("Such as soups/leek.md") }),
  },
  getMenu: {
    description: "Returns a menu in a guest's language.",
    inputSchema: z.object({ meal: z.enum(["lunch", "dinner"]), options: z.object({ locale: z.string() }).optional() }),
  },
  readReview: {
    description: "Fetches a review of the restaurant from reviews.example.",
    inputSchema: z.object({ link: z.url() }),
  },
  resizePhoto: {
    description: "Makes a small copy of the photo of a dish.",
    inputSchema: z.object({ file: z.string(), size: z.object({ width: z.number().int(), height: z.number().int() }) }),
  },
  searchLogs: {
    description: "Searches the logs of the ordering system.",
    inputSchema: z.object({ phrase: z.string(), ignoreCase: z.boolean().optional() }),
  },
  findBookings: {
    description: "Finds a guest's bookings.",
    inputSchema: z.object({ guest: z.string(), day: z.iso.date().optional() }),
  },
  checkStock: {
    description: "Says how much is left of some ingredients.",
    inputSchema: z.object({ skus: z.array(z.string()).min(1) }),
  },
  filterDishes: {
    description: "Lists the dishes that meet a condition on price or calories.",
    inputSchema: z.object({ condition: z.string().describe("Such as price < 10") }),
  },
  getDiagnostics: {
    description: "Reports on the ordering system, for support.",
    inputSchema: z.object({ detail: z.enum(["summary", "full"]) }),
  },
  planSeating: {
    description: "Numbers the seats for a banquet, and shows the first table.",
    inputSchema: z.object({ tables: z.number().int(), seatsPerTable: z.number().int() }),
  },
};

export const dishes = [
  { name: "Leek soup", price: 7, calories: 210 },
  { name: "Fish pie", price: 16, calories: 640 },
];
