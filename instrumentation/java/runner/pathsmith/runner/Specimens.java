package pathsmith.runner;

import java.io.StreamTokenizer;
import java.lang.annotation.Annotation;
import java.lang.annotation.Retention;
import java.lang.annotation.Target;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.Method;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.TypeVariable;
import java.lang.reflect.WildcardType;
import java.util.AbstractList;
import java.util.AbstractMap;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Properties;

/**
 * Objects that only reflection gives, taken from the JDK's documented members.
 *
 * <p>crates/lang-java/src/specimens.rs reads this file, and a test gets the very expression that is returned here. So
 * each method is one {@code return}, with no comment and no space in a string.
 */
final class Specimens {
    private Specimens() {}

    static ParameterizedType listOfStrings() throws Exception {
        return (ParameterizedType) ProcessBuilder.class.getMethod("command").getGenericReturnType();
    }

    static ParameterizedType mapOfStrings() throws Exception {
        return (ParameterizedType) System.class.getMethod("getenv").getGenericReturnType();
    }

    static ParameterizedType tableOfObjects() {
        return (ParameterizedType) Properties.class.getGenericSuperclass();
    }

    static ParameterizedType listOfVariable() {
        return (ParameterizedType) ArrayList.class.getGenericSuperclass();
    }

    static ParameterizedType nestedEntry() {
        return (ParameterizedType) AbstractMap.SimpleEntry.class.getGenericInterfaces()[0];
    }

    static ParameterizedType setOfEntries() throws Exception {
        return (ParameterizedType) Map.class.getMethod("entrySet").getGenericReturnType();
    }

    static ParameterizedType classOfAnything() throws Exception {
        return (ParameterizedType) Object.class.getMethod("getClass").getGenericReturnType();
    }

    static ParameterizedType classOfSupertype() throws Exception {
        return (ParameterizedType) Class.class.getMethod("getSuperclass").getGenericReturnType();
    }

    static ParameterizedType collectionOfSubtype() throws Exception {
        return (ParameterizedType) List.class.getMethod("addAll", Collection.class).getGenericParameterTypes()[0];
    }

    static TypeVariable<?> variable() {
        return List.class.getTypeParameters()[0];
    }

    static TypeVariable<?> variableOfSubclass() {
        return ArrayList.class.getTypeParameters()[0];
    }

    static TypeVariable<?> boundedVariable() {
        return Enum.class.getTypeParameters()[0];
    }

    static TypeVariable<?> variableOfMethod() throws Exception {
        return List.class.getMethod("toArray", Object[].class).getTypeParameters()[0];
    }

    static WildcardType anything() throws Exception {
        return (WildcardType) ((ParameterizedType) Object.class.getMethod("getClass").getGenericReturnType())
                .getActualTypeArguments()[0];
    }

    static WildcardType anySupertype() throws Exception {
        return (WildcardType) ((ParameterizedType) Class.class.getMethod("getSuperclass").getGenericReturnType())
                .getActualTypeArguments()[0];
    }

    static WildcardType anyAnnotation() throws Exception {
        return (WildcardType) ((ParameterizedType) Annotation.class.getMethod("annotationType").getGenericReturnType())
                .getActualTypeArguments()[0];
    }

    static GenericArrayType arrayOfVariable() throws Exception {
        return (GenericArrayType) List.class.getMethod("toArray", Object[].class).getGenericReturnType();
    }

    static GenericArrayType arrayOfClasses() throws Exception {
        return (GenericArrayType) Class.class.getMethod("getInterfaces").getGenericReturnType();
    }

    static Field constant() throws Exception {
        return Integer.class.getField("MAX_VALUE");
    }

    static Field publicField() throws Exception {
        return StreamTokenizer.class.getField("sval");
    }

    static Field transientField() throws Exception {
        return AbstractList.class.getDeclaredField("modCount");
    }

    static Method plainMethod() throws Exception {
        return String.class.getMethod("length");
    }

    static Method getter() throws Exception {
        return Throwable.class.getMethod("getMessage");
    }

    static Method overridingMethod() throws Exception {
        return ArrayList.class.getMethod("add", Object.class);
    }

    static Method staticMethod() throws Exception {
        return Integer.class.getMethod("parseInt", String.class);
    }

    static Method variadicMethod() throws Exception {
        return String.class.getMethod("format", String.class, Object[].class);
    }

    static Method abstractMethod() throws Exception {
        return Runnable.class.getMethod("run");
    }

    static Method protectedMethod() throws Exception {
        return Object.class.getDeclaredMethod("clone");
    }

    static Constructor<?> plainConstructor() throws Exception {
        return StringBuilder.class.getConstructor();
    }

    static Constructor<?> constructorWithParameter() throws Exception {
        return StringBuilder.class.getConstructor(String.class);
    }

    static Annotation marker() {
        return Runnable.class.getAnnotation(FunctionalInterface.class);
    }

    static Annotation keptInSource() {
        return Override.class.getAnnotation(Retention.class);
    }

    static Annotation keptAtRunTime() {
        return FunctionalInterface.class.getAnnotation(Retention.class);
    }

    static Annotation forMethods() {
        return Override.class.getAnnotation(Target.class);
    }

    static Annotation forTypes() {
        return FunctionalInterface.class.getAnnotation(Target.class);
    }
}
