package dev.tao.node.harness;

import static org.awaitility.Awaitility.await;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Wraps every method of an interface, so that a fixture need not list them. */
public final class Proxies {
    /** What to do in place of a call. {@code target} makes the real call, with the arguments as they then are. */
    public interface Around {
        Object call(Method method, Object[] arguments, Supplier<Object> target);
    }

    private Proxies() {}

    /** Returns a wrapper that equals only itself.  */
    public static <T> T wrap(Class<T> type, T target, Around around) {
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> {
                    if (method.getDeclaringClass() == Object.class) {
                        return method.getName().equals("equals")
                                ? proxy == arguments[0]
                                : invoke(method, target, arguments);
                    }
                    return around.call(
                            method,
                            arguments == null ? new Object[0] : arguments,
                            () -> invoke(method, target, arguments));
                }));
    }

    /** Returns a wrapper whose futures, and those of the interfaces that it returns, are complete when a call returns. */
    public static <T> T blocking(Class<T> type, Object target, Consumer<CompletableFuture<?>> await) {
        return wrap(type, type.cast(target), (method, arguments, call) -> {
            Object result = call.get();
            if (result instanceof CompletableFuture<?> future) {
                await.accept(future);
                return result;
            }
            Class<?> returned = method.getReturnType();
            return returned.isInterface() ? blocking(returned, result, await) : result;
        });
    }

    private static Object invoke(Method method, Object target, Object[] arguments) {
        try {
            return method.invoke(target, arguments);
        } catch (InvocationTargetException e) {
            if (e.getCause() instanceof Error error) {
                throw error;
            }
            throw (RuntimeException) e.getCause();
        } catch (IllegalAccessException e) {
            throw new LinkageError(method.getName(), e);
        }
    }
}
