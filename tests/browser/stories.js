// Requirements with content as real ones have it, for the pages that are checked and photographed.
import { FINALS, PUBLISH } from "./world.js";

const CART = `import { discount } from "./discount.js";

/** Amounts are in cents. */
export function subtotal(items) {
  return items.reduce((sum, item) => sum + item.price * item.quantity, 0);
}

export function total(cart, today = new Date()) {
  const items = subtotal(cart.items);
  // Shipping is never discounted.
  return items - discount(cart.code, items, today) + cart.shipping;
}
`;

const DISCOUNT = `const CODES = new Map([["WELCOME10", { percent: 10, until: "2099-12-31" }]]);

/** What a code takes off an amount, in whole cents. */
export function discount(code, amount, today) {
  const offer = CODES.get(code?.trim().toUpperCase());
  if (!offer || today > new Date(offer.until)) return 0;
  return Math.floor((amount * offer.percent) / 100);
}
`;

const TESTS = `import assert from "node:assert/strict";
import test from "node:test";
import { discount } from "../src/discount.js";

const today = new Date("2027-01-02");

test("takes off whole cents", () => assert.equal(discount("welcome10", 999, today), 99));
test("ignores an unknown code", () => assert.equal(discount("FREE", 999, today), 0));
test("ignores an expired code", () => assert.equal(discount("WELCOME10", 999, new Date("2100")), 0));
`;

const design = (title) => `# ${title}

A customer does this from the order page, and sees the result at once.

## Behaviour

| Case | Result |
| --- | --- |
| The order is paid | The new total is shown with \`total(cart)\` |
| The order has shipped | It is refused, with the reason |

## Acceptance criteria

- [x] Amounts stay in whole cents.
- [ ] Shipping is never reduced.
`;

const step = (id, title, depends_on, heading) => ({
  id,
  title,
  depends_on,
  headings: [heading],
  instructions: `${title}, with a test for each case.`,
  files: { [`src/invoice/${id}.js`]: `export const ${id} = true;\n` },
});

const story = (title, more) => ({ title, design: design(title), ...more });
const ROUNDING = {
  title: "Rounding is not specified",
  evidence: "10% of 9.99 is not a whole number of cents.",
  suggestion: "Round down.",
};

/** Takes each requirement to its stage, and waits until all are there. */
export async function tell(world) {
  await world.addAgent();
  for (const repo of ["shop", "storefront", "mailer"]) await world.addRepo(repo);
  await world.run("repo add docs", world.commit("docs", { "README.md": "# Help centre\n" }));
  await world.develop("free-shipping", story("Free shipping over $50", { repo: "storefront" }));
  await world.answer("free-shipping", PUBLISH);
  await world.develop(
    "discount-codes",
    story("Accept discount codes at checkout", {
      flags: [
        "--ship",
        "--priority",
        "10",
        "--label",
        "checkout",
        "--description",
        "Marketing wants **WELCOME10** for the spring campaign.",
        "--criterion",
        "An expired code takes nothing off",
      ],
      findings: { analysis_review: ROUNDING },
      revised: "- [ ] A discount is rounded down.\n",
      steps: [
        {
          id: "s1",
          title: "Work out what a code takes off",
          files: { "src/discount.js": DISCOUNT, "test/discount.test.js": TESTS },
        },
        { id: "s2", title: "Apply it to the total", depends_on: ["s1"], files: { "src/cart.js": CART } },
      ],
    }),
  );
  await world.gate("discount-codes", PUBLISH);
  await Promise.all([
    world.start(
      "partial-refunds",
      story("Refund part of an order", {
        flags: ["--label", "payments", "--due", "2020-03-01"],
        small: true,
      }),
    ),
    world.start(
      "gift-cards",
      story(
        "支持礼品卡 gift cards, which can be combined with discount codes and store credit in a single order",
        {
          questions: [
            {
              text: "What happens to the balance that is left on a card?",
              choices: ["It stays on the card", "It becomes store credit"],
            },
            { text: "When does a card expire?" },
          ],
        },
      ),
    ),
    world.develop(
      "pdf-invoices",
      story("Send invoices as PDF", {
        repo: "mailer",
        holds: ["s3", "s4"],
        says: [
          "Reading `src/invoice/s1.js` to see how amounts are formatted.",
          "Adding the table of line items.",
        ],
        steps: [
          step("s1", "Model the invoice", [], "Data"),
          step("s2", "Number the invoices", ["s1"], "Data"),
          step("s3", "Lay out the PDF", ["s1"], "Output"),
          step("s4", "Format tax by country", ["s1"], "Output"),
          step("s5", "Attach it to the email", ["s2", "s3", "s4"], "Delivery"),
        ],
      }),
    ),
    world.develop(
      "saved-cards",
      story("Remember payment cards", {
        blocker:
          "The design stores card numbers, which the payment provider forbids.\n\n- Store its tokens instead\n- Or drop the feature",
      }),
    ),
    world.develop(
      "address-check",
      story("Check addresses before shipping", { permission: "npm install postal-codes" }),
    ),
    world.develop("returns-guide", story("Write the returns guide", { repo: "docs" })),
    world.start("stock-alerts", story("Alert when stock runs low", { crashes: "analysis" })),
    world.develop("order-search", story("Search past orders", { repo: "storefront", flags: [] })),
    world.develop(
      "tracking-links",
      story("Put tracking links in emails", {
        repo: "mailer",
        holds: ["bugfix"],
        bug: {
          title: "The link lacks the parcel number",
          file: "src/tracking.js",
          steps: "Run `node --test`. Expected a number in the link.",
        },
        steps: [
          {
            id: "s1",
            title: "Add the link",
            files: {
              "test/tracking.test.js":
                'import test from "node:test";\ntest("has the number", () => { throw new Error("no number"); });\n',
            },
          },
        ],
      }),
    ),
    world.run("req submit --key wishlist --repo storefront --repo shop --due 2099-06-01", "Share a wishlist"),
    world.run("req create --key upgrade-node --repo shop", "Upgrade to the next Node.js"),
  ]);
  await world.until("req show stock-alerts", (it) => it.block);
  await world.until("req show order-search", (it) => it.status === "ready");
  await world.until("job list --req tracking-links", ({ items }) => items[0].type === "bugfix");
  await world.until("req show pdf-invoices", (it) => it.cycles[0]?.steps[1]?.work.phase === "passed");
  return {
    publish: await world.gate("discount-codes", PUBLISH),
    finals: await world.gate("partial-refunds", FINALS),
    clarification: await world.gate("gift-cards", "requirement_clarification"),
    blocker: await world.gate("saved-cards", "implementation_blocker"),
    permission: await world.gate("address-check", "provider_permission"),
    command: await world.gate("returns-guide", "test_command_missing"),
  };
}
