package dev.braidmq.store.paged;

import java.util.ArrayList;
import java.util.List;

/** The keys of a {@link PageOwner}. */
final class OwnedRange {
    private final byte[] from;
    private final byte[] to;
    private final PageOwner owner;

    OwnedRange(int firstByte, int lastByte, PageOwner owner) {
        this.from = new byte[] {(byte) firstByte};
        // No key is above all that begin with 255, so such an owner's must stay below this one.
        this.to =
                lastByte == 0xFF ? new byte[] {-1, -1, -1, -1, -1, -1, -1, -1, -1} : new byte[] {(byte) (lastByte + 1)};
        this.owner = owner;
    }

    void dropped(UnreadablePageException page) {
        if (page.overlaps(from, to)) {
            owner.dropped(page.fromWithin(from), page.toWithin(to));
        }
    }

    PageMender menderFor(Survey survey) {
        return new PageMender() {
            @Override
            public boolean surveyMore() {
                return false;
            }

            @Override
            public List<PageLoss> plan() {
                List<PageLoss> losses = new ArrayList<>();
                for (UnreadablePageException page : survey.pagesIn(from, to)) {
                    String what = owner.lossIn(page.fromWithin(from), page.toWithin(to));
                    if (what != null) {
                        losses.add(new PageLoss(page.id(), page.problem(), null, what, 0, List.of()));
                    }
                }
                return losses;
            }

            @Override
            public void mend() {
                survey.pagesIn(from, to).forEach(OwnedRange.this::dropped);
            }
        };
    }
}
