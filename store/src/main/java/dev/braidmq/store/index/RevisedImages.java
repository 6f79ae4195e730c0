package dev.braidmq.store.index;

import java.util.AbstractList;
import java.util.Arrays;
import java.util.List;

/** Some images with a few of them replaced. It copies none of the others, of which there may be millions. */
final class RevisedImages extends AbstractList<SequenceImage> {
    private final List<SequenceImage> originals;
    private final List<SequenceImage> revised = new SequenceImages();
    private int[] places = new int[16];

    RevisedImages(List<SequenceImage> originals) {
        this.originals = originals;
    }

    /** Replaces one that comes after all that were replaced before. */
    void revise(int index, SequenceImage image) {
        if (revised.size() == places.length) {
            places = Arrays.copyOf(places, 2 * places.length);
        }
        places[revised.size()] = index;
        revised.add(image);
    }

    @Override
    public SequenceImage get(int index) {
        int at = Arrays.binarySearch(places, 0, revised.size(), index);
        return at >= 0 ? revised.get(at) : originals.get(index);
    }

    @Override
    public int size() {
        return originals.size();
    }
}
