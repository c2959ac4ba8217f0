package shown;

class Shown {
    int tries;

    int cleanup(String text) {
        try {
            return Integer.parseInt(text);
        } catch (NumberFormatException e) {
            return -1;
        } finally {
            tries++;
        }
    }

    static int choice(int n, int[] values) {
        switch (n >>> 28) {
            case 1:
            case 2:
                n++;
            case 3:
                for (int value : values) if (value > n) break;
        }
        return n;
    }

    static int dead(String name, Integer count) {
        if (name.startsWith("ab") && name.length() < 2) return 1;
        if (count != null && count > 5 && count < 3) return 2;
        return 0;
    }
}
