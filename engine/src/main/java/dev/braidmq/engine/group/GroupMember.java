package dev.braidmq.engine.group;

import java.util.Map;

/** A client in a group. The members divide the partitions themselves, so each is told when another comes or goes. */
public interface GroupMember {
    String clientId();

    /** Returns the client's address, for people to read. */
    String address();

    /** Returns its filter for each topic by name. Filters that select the same are spelled the same. */
    Map<String, String> expressions();

    /** Whether it takes a share of the partitions, as opposed to reading all of them for itself. */
    boolean sharesWork();

    void membersChanged();
}
