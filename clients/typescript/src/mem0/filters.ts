/** mem0's filters as Wellkept's conditions. */

import type { Conditions } from "../schema.js";
import type { SearchFilters } from "./types.js";

/** What mem0 keeps in its payload, and Wellkept has a place for. */
const PLACES = new Map([
  ["run_id", "$thread"],
  ["data", "$text"],
  ["createdAt", "$at"],
  ["updatedAt", "$updated"],
]);

const AS_THEY_ARE = ["gt", "gte", "lt", "lte", "contains", "icontains"];

/** All of these hold for a memory that passes. */
export function conditions(filters: SearchFilters): Conditions[] {
  return Object.entries(filters)
    .filter(([, wanted]) => wanted !== "*" && wanted !== undefined)
    .map(([name, wanted]) => condition(name, wanted));
}

export function every(each: Conditions[]): { where?: Conditions } {
  return each.length > 0 ? { where: { $and: each } } : {};
}

export function today(): string {
  return new Date().toISOString().slice(0, 10);
}

export function unexpired(): Conditions {
  return { $not: { expiration_date: { $lt: today() } } };
}

function condition(name: string, wanted: unknown): Conditions {
  if (["AND", "OR", "NOT"].includes(name)) {
    if (!Array.isArray(wanted) || (wanted.length === 0 && name !== "AND")) {
      throw new Error(`${name} operator requires a non-empty list of conditions`);
    }
    const each = wanted.map((filters: SearchFilters) => ({ $and: conditions(filters) }));
    return name === "NOT" ? { $not: { $or: each } } : { [`$${name.toLowerCase()}`]: each };
  }
  if (typeof wanted !== "object" || wanted === null || Array.isArray(wanted)) {
    return comparison(name, Array.isArray(wanted) ? "in" : "eq", wanted);
  }
  return { $and: Object.entries(wanted).map((pair) => comparison(name, ...pair)) };
}

function comparison(name: string, operator: string, operand: unknown): Conditions {
  const place = PLACES.get(name) ?? name;
  if (operator === "ne" || operator === "nin") {
    return { $not: comparison(name, operator === "ne" ? "eq" : "in", operand) };
  }
  if (operator === "eq" || operator === "in") {
    return { [place]: { $in: operator === "eq" ? [operand] : operand } };
  }
  if (!AS_THEY_ARE.includes(operator)) {
    throw new Error(`Unsupported metadata filter operator: ${operator}`);
  }
  return { [place]: { [`$${operator}`]: operand } };
}
