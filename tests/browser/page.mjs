// Drives the whole page as a person would.

import { test as base, expect } from "@playwright/test";

export { expect };

class App {
  constructor(page) {
    this.page = page;
    for (const name of ["narration", "tally", "position", "findings", "status", "output"]) {
      this[name] = page.locator(`.${name}`).first();
    }
    this.editor = page.getByLabel("CUDA source");
    this.picture = page.locator(".stage .picture").first();
  }

  async open(address = "./") {
    await this.page.goto(address);
    await expect(this.position).toContainText("step");
  }

  press(name) {
    return this.page.getByRole("button", { name, exact: true }).first().click();
  }

  async menu(title, item) {
    await this.page.locator("summary", { hasText: title }).click();
    await this.page.locator("details[open] .item", { hasText: item }).first().click();
  }

  /** Opens an example, and waits until `firstStep` tells that its run is the one on show. */
  async example(title, firstStep) {
    await this.menu("Examples", title);
    await expect(async () => {
      await this.key("Home");
      await expect(this.narration).toContainText(firstStep, { timeout: 300 });
    }).toPass();
  }

  async type(source) {
    await this.editor.click();
    await this.page.keyboard.press("ControlOrMeta+a");
    await this.page.keyboard.insertText(source);
  }

  /** Presses a key outside the editor. */
  async key(name) {
    await this.page.evaluate(() => document.activeElement.blur());
    await this.page.keyboard.press(name);
  }

  async field(name, value) {
    const input = this.page.getByLabel(name, { exact: true }).first();
    await input.fill(String(value));
    await input.press("Enter");
  }

  async goTo(step) {
    await this.page.getByLabel("Moment").fill(String(step - 1));
    await expect(this.position).toContainText(`step ${step} of`);
  }

  /** Checks the masks of the warp's groups, the running one first. */
  expectMasks(masks) {
    const groups = this.page.locator(".groups .mask");
    return expect
      .poll(() => groups.evaluateAll((all) => all.map((it) => it.dataset.mask)))
      .toEqual(masks);
  }
}

export const test = base.extend({
  app: async ({ page }, use) => {
    const errors = [];
    page.on("pageerror", (error) => errors.push(error.message));
    const app = new App(page);
    await app.open();
    await use(app);
    expect(errors).toEqual([]);
  },
});

export const appIn = (page) => new App(page);
