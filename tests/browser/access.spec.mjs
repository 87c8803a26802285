// Contrast, names and roles, as axe checks them.

import AxeBuilder from "@axe-core/playwright";
import { expect, test } from "./page.mjs";

for (const colorScheme of ["light", "dark"]) {
  test(`every view passes WCAG A and AA in the ${colorScheme} theme`, async ({ app, page }) => {
    await page.emulateMedia({ colorScheme });
    await app.goTo(8);
    for (const view of ["Warp", "GPU", "Memory", "Profile", "My GPU"]) {
      await app.press(view);
      await page.waitForTimeout(600);
      const { violations } = await new AxeBuilder({ page })
        .withTags(["wcag2a", "wcag2aa"])
        .analyze();
      expect(
        violations.flatMap((it) => it.nodes.map((node) => `${view}: ${it.id} ${node.target}`)),
      ).toEqual([]);
    }
  });
}
