package dev.braidmq.bench.soak;

import dev.braidmq.bench.harness.Report;
import dev.braidmq.bench.harness.Samples;
import java.util.ArrayList;
import java.util.List;

/** Readings, at even intervals, of something that must level off. */
final class Gauge {
    private static final double ALLOWED_GROWTH = 1.1;

    private final String name;
    private final String unit;
    private final List<Double> readings = new ArrayList<>();

    Gauge(String name, String unit) {
        this.name = name;
        this.unit = unit;
    }

    void add(double reading) {
        readings.add(reading);
    }

    double latest() {
        return readings.get(readings.size() - 1);
    }

    /** The first third is left for warming up. Medians, since each flood makes a peak. */
    void judge(Report report) {
        double middle = medianOfThird(1);
        report.note(name + ", middle third", middle, unit);
        report.atMost(name + ", last third", medianOfThird(2), middle * ALLOWED_GROWTH, unit);
    }

    private double medianOfThird(int index) {
        List<Double> third = readings.subList(readings.size() * index / 3, readings.size() * (index + 1) / 3);
        return new Samples(third.stream().mapToDouble(Double::doubleValue)).median();
    }
}
