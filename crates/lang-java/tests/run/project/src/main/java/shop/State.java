package shop;

import java.time.LocalDate;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Date;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

public class State {
    private static final List<String> NAMES = new ArrayList<>(List.of("first"));
    private static final Map<Integer, int[]> TABLES = new HashMap<>();
    private static final int GRADE = Values.grade(95);
    private static State instance;

    private int visits;

    public static class Tally {
        private static int count;

        public static int tally() {
            return ++count;
        }
    }

    public static int register(String name) {
        NAMES.add(name);
        return NAMES.size();
    }

    public static int table(int size) {
        return TABLES.computeIfAbsent(size, int[]::new).length + GRADE;
    }

    public static State shared() {
        if (instance == null) {
            instance = new State();
        }
        return instance;
    }

    public int visits() {
        return visits;
    }

    public int visit() {
        return ++visits;
    }

    public static String place() {
        return "title".toUpperCase() + " " + ZoneId.systemDefault();
    }

    public static long today() {
        return LocalDate.now().toEpochDay();
    }

    public static long day() {
        return new Date().getTime() / 86_400_000;
    }

    public static long elapsed() {
        long start = System.currentTimeMillis();
        return (System.currentTimeMillis() - start) / 100;
    }

    enum Shift {
        EARLY,
        LATE,
        NIGHT
    }

    public static String shifts() {
        return new java.util.HashSet<>(java.util.Arrays.asList(Shift.values())).toString();
    }
}
