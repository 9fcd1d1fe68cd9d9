package dev.tao.junit;

import dev.tao.client.Tao;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolutionException;
import org.junit.jupiter.api.extension.ParameterResolver;

/** Starts a tao when a parameter first asks for it, and closes it when the test or class that owns it ends. */
final class TaoExtension implements ParameterResolver, AfterEachCallback, AfterAllCallback {
    private static final ExtensionContext.Namespace NAMESPACE = ExtensionContext.Namespace.create(TaoExtension.class);

    /** Not AutoCloseable, since only some versions of JUnit would then close it. */
    private static final class Slot {
        private @Nullable EmbeddedTao tao;

        synchronized EmbeddedTao fill(Declaration declaration) {
            if (tao == null) {
                tao = EmbeddedTao.start(declaration.schema());
            }
            return tao;
        }

        synchronized void close() {
            if (tao != null) {
                tao.close();
            }
        }
    }

    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
        Class<?> type = parameter.getParameter().getType();
        return type == Tao.class || type == EmbeddedTao.class;
    }

    @Override
    public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
        Declaration declaration = Declaration.of(context);
        boolean shared = declaration.annotation().graph() == TaoTest.Graph.PER_CLASS;
        if (!shared && context.getTestMethod().isEmpty()) {
            throw new ParameterResolutionException(
                    "each test has a tao of its own, so only a test, @BeforeEach or @AfterEach can take it; to share one, use @TaoTest(graph = PER_CLASS)");
        }
        EmbeddedTao tao = slotOf(shared ? declaration.classContext() : context).fill(declaration);
        return parameter.getParameter().getType() == Tao.class ? tao.client() : tao;
    }

    @Override
    public void afterEach(ExtensionContext context) {
        slotOf(context).close();
    }

    @Override
    public void afterAll(ExtensionContext context) {
        slotOf(context).close();
    }

    /** Keyed by the owner, because a store also answers with its parents' values. */
    private static Slot slotOf(ExtensionContext owner) {
        return owner.getStore(NAMESPACE).getOrComputeIfAbsent(owner.getUniqueId(), id -> new Slot(), Slot.class);
    }
}
