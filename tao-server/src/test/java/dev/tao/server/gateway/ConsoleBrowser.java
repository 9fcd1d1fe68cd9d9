package dev.tao.server.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Browser;
import com.microsoft.playwright.BrowserType;
import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.Playwright;
import com.microsoft.playwright.assertions.PlaywrightAssertions;
import com.microsoft.playwright.options.AriaRole;
import dev.tao.server.testing.TestCluster;
import dev.tao.server.testing.Tool;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Headless Chromium, logged in to read. A test fails if a script did, or if the content policy blocked anything. */
final class ConsoleBrowser implements AfterEachCallback, AfterAllCallback {
    static final int WIDE = 1280;
    static final int PHONE = 390;

    private static final int PATIENCE_MS = 30_000;

    /** A folder for a picture of each test's last page. */
    private static final String SCREENSHOTS = System.getProperty("tao.screenshots");

    private final List<String> errors = new ArrayList<>();
    private Playwright playwright;
    private Browser browser;
    private Page page;

    Page open(String url, int width) {
        if (playwright == null) {
            playwright = Playwright.create(new Playwright.CreateOptions()
                    .setEnv(Map.of(
                            "PLAYWRIGHT_NODEJS_PATH", Tool.find("node"), "PLAYWRIGHT_SKIP_BROWSER_DOWNLOAD", "1")));
            browser = playwright
                    .chromium()
                    .launch(new BrowserType.LaunchOptions()
                            .setExecutablePath(
                                    Path.of(Tool.find("chromium-headless-shell", "chromium", "google-chrome"))));
            PlaywrightAssertions.setDefaultAssertionTimeout(PATIENCE_MS);
        }
        page = browser.newPage(new Browser.NewPageOptions()
                .setViewportSize(width, 800)
                .setHttpCredentials("any", TestCluster.READ_TOKEN));
        page.onPageError(errors::add);
        page.onConsoleMessage(message -> {
            if (message.type().equals("error") && !message.text().startsWith("Failed to load resource")) {
                errors.add(message.text());
            }
        });
        page.navigate(url);
        return page;
    }

    Locator main() {
        return page.locator("main");
    }

    Locator card(String title) {
        return page.getByRole(
                AriaRole.REGION, new Page.GetByRoleOptions().setName(title).setExact(true));
    }

    Locator button(String label) {
        return page.getByRole(
                AriaRole.BUTTON, new Page.GetByRoleOptions().setName(label).setExact(true));
    }

    void search(String way, String value) {
        page.locator("select").selectOption(way);
        page.locator("input").fill(value);
        button("Open").click();
    }

    @Override
    public void afterEach(ExtensionContext context) {
        if (page != null) {
            if (SCREENSHOTS != null) {
                page.screenshot(new Page.ScreenshotOptions()
                        .setFullPage(true)
                        .setPath(Path.of(
                                SCREENSHOTS, context.getRequiredTestMethod().getName() + ".png")));
            }
            browser.contexts().forEach(each -> each.close());
            page = null;
        }
        List<String> seen = List.copyOf(errors);
        errors.clear();
        assertThat(seen).isEmpty();
    }

    @Override
    public void afterAll(ExtensionContext context) {
        if (playwright != null) {
            playwright.close();
        }
    }
}
