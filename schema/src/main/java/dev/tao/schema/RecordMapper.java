package dev.tao.schema;

import java.lang.invoke.MethodType;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Converts between the records of one class and field values. */
final class RecordMapper {
    private interface Reader extends BiFunction<Fields, String, Optional<?>> {}

    private static final Map<Class<?>, Reader> READERS = Map.of(
            String.class,
            Fields::findString,
            Long.class,
            Fields::findLong,
            Integer.class,
            (fields, name) -> fields.findLong(name).map(value -> toInt(name, value)),
            Double.class,
            RecordMapper::findExactDouble,
            Float.class,
            (fields, name) -> findExactDouble(fields, name).map(value -> toFloat(name, value)),
            Boolean.class,
            Fields::findBoolean,
            byte[].class,
            Fields::findBytes,
            Instant.class,
            Fields::findInstant,
            BigDecimal.class,
            (fields, name) -> fields.get(name) instanceof Long whole
                    ? Optional.of(BigDecimal.valueOf(whole))
                    : fields.findDouble(name).map(BigDecimal::valueOf));

    private static final ClassValue<RecordMapper> BY_CLASS = new ClassValue<>() {
        @Override
        protected RecordMapper computeValue(Class<?> recordClass) {
            return new RecordMapper(recordClass);
        }
    };

    private record Component(String name, boolean isMetadata, Method accessor, Reader reader) {}

    private final List<Component> components;
    private final Constructor<?> constructor;

    private RecordMapper(Class<?> recordClass) {
        RecordComponent[] declared = recordClass.getRecordComponents();
        components = Stream.of(declared).map(RecordMapper::component).toList();
        Set<String> written = new HashSet<>();
        for (Component component : components) {
            if (!component.isMetadata() && !written.add(component.name())) {
                throw TaoException.invalid("two components of %s map to the field %s"
                        .formatted(recordClass.getSimpleName(), TaoException.quote(component.name())));
            }
        }
        try {
            constructor = opened(recordClass.getDeclaredConstructor(
                    Stream.of(declared).map(RecordComponent::getType).toArray(Class<?>[]::new)));
        } catch (NoSuchMethodException e) {
            throw new LinkageError(recordClass + " has no canonical constructor", e);
        }
    }

    static RecordMapper of(Class<? extends Record> recordClass) {
        return BY_CLASS.get(recordClass);
    }

    Map<String, @Nullable Object> toValues(Record record) {
        Map<String, @Nullable Object> values = new LinkedHashMap<>();
        for (Component component : components) {
            if (!component.isMetadata()) {
                Object value = valueOf(component, record);
                Object present = value instanceof Optional<?> optional ? optional.orElse(null) : value;
                values.put(component.name(), present instanceof Enum<?> constant ? constant.name() : present);
            }
        }
        return values;
    }

    Object toRecord(Fields fields, Fields metadata) {
        Object[] arguments = components.stream()
                .map(component -> argument(component, component.isMetadata() ? metadata : fields))
                .toArray();
        try {
            return constructor.newInstance(arguments);
        } catch (ReflectiveOperationException e) {
            throw failed(constructor.getName(), e);
        }
    }

    private static @Nullable Object valueOf(Component component, Record record) {
        try {
            return component.accessor().invoke(record);
        } catch (ReflectiveOperationException e) {
            throw failed(component.accessor().getName(), e);
        }
    }

    private static @Nullable Object argument(Component component, Fields source) {
        if (component.isMetadata() && !source.has(component.name())) {
            throw TaoException.invalid(
                    "there is no metadata named " + component.name() + " here, only " + source.names());
        }
        Optional<?> value = component.reader().apply(source, component.name());
        Class<?> wanted = component.accessor().getReturnType();
        if (value.isEmpty() && wanted.isPrimitive()) {
            throw Fields.noValue(component.name());
        }
        return wanted == Optional.class ? value : value.orElse(null);
    }

    private static Component component(RecordComponent declared) {
        FieldName renamed = declared.getAnnotation(FieldName.class);
        Class<?> valueClass = declared.getGenericType() instanceof ParameterizedType generic
                        && declared.getType() == Optional.class
                        && generic.getActualTypeArguments()[0] instanceof Class<?> element
                ? element
                : MethodType.methodType(declared.getType()).wrap().returnType();
        Reader reader = valueClass.isEnum()
                ? (fields, name) -> fields.findString(name).map(text -> toConstant(name, valueClass, text))
                : READERS.get(valueClass);
        if (reader == null) {
            throw TaoException.invalid("no field can hold %s.%s, a %s"
                    .formatted(
                            declared.getDeclaringRecord().getSimpleName(),
                            declared.getName(),
                            declared.getGenericType().getTypeName()));
        }
        return new Component(
                renamed == null ? declared.getName() : renamed.value(),
                declared.isAnnotationPresent(Metadata.class),
                opened(declared.getAccessor()),
                reader);
    }

    private static int toInt(String name, long value) {
        if (value != (int) value) {
            throw doesNotFit(name, value, "an int");
        }
        return (int) value;
    }

    private static Optional<Double> findExactDouble(Fields fields, String name) {
        if (fields.get(name) instanceof Long whole
                && new BigDecimal(whole.doubleValue()).compareTo(BigDecimal.valueOf(whole)) != 0) {
            throw doesNotFit(name, whole, "a double");
        }
        return fields.findDouble(name);
    }

    /** A float fits if it has the same binary value or, as {@link Fields} stores it, the same decimal digits. */
    private static float toFloat(String name, double value) {
        float nearest = (float) value;
        if (nearest != value && Double.parseDouble(Float.toString(nearest)) != value) {
            throw doesNotFit(name, value, "a float");
        }
        return nearest;
    }

    private static TaoException doesNotFit(String name, Number value, String component) {
        return TaoException.invalid("field " + name + " holds " + value + ", which does not fit " + component);
    }

    private static Object toConstant(String name, Class<?> enumClass, String text) {
        return Stream.of(enumClass.getEnumConstants())
                .filter(constant -> ((Enum<?>) constant).name().equals(text))
                .findFirst()
                .orElseThrow(() -> TaoException.invalid("field %s holds %s, which is not a constant of %s"
                        .formatted(name, TaoException.quote(text), enumClass.getSimpleName())));
    }

    private static <M extends AccessibleObject> M opened(M member) {
        if (!member.trySetAccessible()) {
            throw TaoException.invalid("cannot call " + member + "; open its package to the module dev.tao.schema");
        }
        return member;
    }

    private static TaoException failed(String member, ReflectiveOperationException failure) {
        Throwable cause = failure instanceof InvocationTargetException ? failure.getCause() : failure;
        return new TaoException(ErrorCode.INVALID_REQUEST, member + " threw " + cause, cause);
    }
}
