package dev.braidmq.admin.console;

import java.util.Arrays;

/** The last hour of some figures, in a ring of fixed size. Time is counted in steps from the epoch, by a clock that is never set. */
final class Series {
    static final int STEP_MILLIS = 5000;
    static final int STEPS = 720;

    private final int width;
    private final float[] figures;
    private long firstStep = -1;
    private long lastStep = -1;

    Series(int width) {
        this.width = width;
        this.figures = new float[width * STEPS];
    }

    /** Steps that were passed over, as they are when sampling takes long, have no figures. */
    void put(long step, double... row) {
        if (firstStep < 0) {
            firstStep = step;
        }
        for (long missed = Math.max(lastStep + 1, step - STEPS); missed < step; missed++) {
            Arrays.fill(figures, indexOf(missed), indexOf(missed) + width, Float.NaN);
        }
        for (int column = 0; column < width; column++) {
            figures[indexOf(step) + column] = (float) row[column];
        }
        lastStep = step;
    }

    /** Returns a figure, or NaN if there is none. */
    float get(long step, int column) {
        return step < firstStep() || step > lastStep ? Float.NaN : figures[indexOf(step) + column];
    }

    long firstStep() {
        return Math.max(firstStep, lastStep - STEPS + 1);
    }

    long lastStep() {
        return lastStep;
    }

    private int indexOf(long step) {
        return Math.floorMod(step, STEPS) * width;
    }
}
